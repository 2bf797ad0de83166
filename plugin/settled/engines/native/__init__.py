"""Compiles a model, and runs it in a persistent kernel on a GPU or on the CPU."""
