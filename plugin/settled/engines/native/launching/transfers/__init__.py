"""Moves each statistic's arrays between a chunk's state and the kernel's memory."""
