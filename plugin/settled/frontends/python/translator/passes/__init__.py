"""Rewrites of the typed form. They change the speed, and never the bits."""
