"""Tries a model for faults before its results are trusted."""
