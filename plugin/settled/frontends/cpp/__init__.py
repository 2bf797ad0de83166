"""Models in C++."""
