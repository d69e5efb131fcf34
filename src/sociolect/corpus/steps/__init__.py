"""The steps of ``sociolect corpus``. Each takes one frame, or a stream of them, and can be called alone."""
