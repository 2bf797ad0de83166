"""Shows a running sweep in a terminal or a notebook."""
