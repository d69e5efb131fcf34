"""Recipes, the profiler, its saved file and its explanations."""
