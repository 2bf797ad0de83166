"""From sums to the summary's intervals and warnings."""
