"""The compiled engine: count, look up and score n-grams of any symbol stream."""
