"""Splits, metrics, intervals and significance tests."""
