"""Runs a job's chunks in a supervised worker process."""
