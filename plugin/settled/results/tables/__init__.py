"""Writes the result tables and the manifest."""
