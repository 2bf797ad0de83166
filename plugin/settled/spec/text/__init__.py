"""Text as people write it: YAML, numbers and validation messages."""
