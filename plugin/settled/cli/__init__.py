"""The settled command."""
