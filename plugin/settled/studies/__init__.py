"""Which chunks are needed next, and what the answer is."""
