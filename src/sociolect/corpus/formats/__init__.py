"""One small reader per format: each turns an ``Input`` into frames."""
