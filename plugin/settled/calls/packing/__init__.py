"""Pickles the user's own code by value, and libraries by name."""
