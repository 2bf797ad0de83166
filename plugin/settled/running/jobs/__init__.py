"""Runs a pipeline's tasks in supervised worker processes."""
