"""All that settled uses of Snakemake and its Slurm plugin, and that they do not promise to keep.

Other modules use only what a Snakefile or an executor plugin is documented to have.
"""
