"""Python programs on which the translator is compared with CPython."""
