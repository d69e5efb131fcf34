"""Term weighting and selection; style, diversity and behaviour measures."""
