"""From a config to points, chunks and jobs."""
