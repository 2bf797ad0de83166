"""The tables, the plots and the report."""
