"""Finds where a quantity crosses a value."""
