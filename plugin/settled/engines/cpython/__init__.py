"""The engine that calls a function in CPython, in a process for each core."""
