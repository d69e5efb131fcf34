"""Automated and coordinated accounts, with no labels."""
