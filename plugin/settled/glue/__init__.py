"""What the Snakefile and the executor plugin call."""
