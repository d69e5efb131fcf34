"""A local server to try a model."""
