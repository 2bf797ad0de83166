"""Models in Python."""
