"""Makes a model of a function and a config, whose values decide its types."""
