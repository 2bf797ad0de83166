"""Samples that enter no result, drawn to find what a chunk's own would miss."""
