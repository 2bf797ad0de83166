"""The functions and methods that a model can call."""
