"""Text into symbol streams and vectors: normalise, mask, tokenise, tag, encode."""
