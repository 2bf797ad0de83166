"""Calls a user's function in CPython, in processes that run nothing else."""
