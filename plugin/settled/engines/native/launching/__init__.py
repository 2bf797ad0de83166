"""Moves chunks to a device, launches them side by side, and reads them back."""
