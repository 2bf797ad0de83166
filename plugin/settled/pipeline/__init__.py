"""Works out what a results folder lacks, for Snakemake or for a run in this process."""
