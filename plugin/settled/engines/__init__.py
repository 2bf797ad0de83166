"""Draws a chunk's samples."""
