"""Runs samples of a translated model in CPython on the kernel's draws, before its first use."""
