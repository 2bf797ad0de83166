"""From live functions to plain data that any machine can translate or run."""
