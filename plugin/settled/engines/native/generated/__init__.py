"""The headers that are written for each model."""
