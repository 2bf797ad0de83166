"""Runs a sweep: in this process, or under Snakemake."""
