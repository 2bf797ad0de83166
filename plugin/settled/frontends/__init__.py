"""Makes a model of what the user wrote."""
