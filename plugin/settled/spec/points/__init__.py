"""The points of a sweep: their typed values, their arrays and their keys."""
