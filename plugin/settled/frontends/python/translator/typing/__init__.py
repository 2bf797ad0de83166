"""Walks the Python with types in place of values, and leaves the typed form."""
