"""Points every source of randomness in a caller at the sample's stream."""
