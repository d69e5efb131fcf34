"""One module per kind of result, each with a summarize function."""
