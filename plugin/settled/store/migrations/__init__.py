"""Reads the work that earlier releases stored."""
