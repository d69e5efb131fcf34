"""Cross-validation, comparison, leak audit and search."""
