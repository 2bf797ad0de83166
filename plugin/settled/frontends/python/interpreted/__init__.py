"""A Python function that CPython runs as it is."""
