"""Turns what a function returns into named numbers."""
