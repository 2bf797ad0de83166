"""What a model takes and gives, and the formulas that are derived from its outputs."""
