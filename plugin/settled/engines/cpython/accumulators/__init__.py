"""What the CPython engine does for each statistic: it adds samples to its arrays."""
