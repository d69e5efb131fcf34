"""How far apart groups of texts are."""
