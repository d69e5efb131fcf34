"""One plain summary of a result, rendered as terminal text, JSON or HTML."""
