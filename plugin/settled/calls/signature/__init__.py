"""Reads which argument of a function takes the sample's randomness."""
