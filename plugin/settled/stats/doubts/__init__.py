"""What a probe can find that a chunk's own samples do not show."""
