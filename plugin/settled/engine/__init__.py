"""Compiles a model and runs one chunk of it, on a GPU or on the CPU."""
