"""The config's keys."""
