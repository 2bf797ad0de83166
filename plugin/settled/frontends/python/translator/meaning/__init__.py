"""What Python's operations mean for the values of a translation. Each adds to the typed form."""
