"""Turns a Python function into a C++ model: reading, typing, passes, writing."""
