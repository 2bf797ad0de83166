"""A chunk's record, and the Parquet files that hold records and events."""
