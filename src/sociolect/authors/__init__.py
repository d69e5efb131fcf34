"""Author profiles and verification, with no labels."""
