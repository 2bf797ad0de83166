"""Calls on which the translator's library is compared with NumPy and SciPy."""
