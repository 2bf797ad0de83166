"""Walks a function's syntax tree, and asks `meaning` and `library` what each node gives."""
