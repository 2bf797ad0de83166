"""Looks for what would make a C++ model's results wrong or irreproducible."""
