"""Snakemake itself, less the second that it spends on pandas and on collecting garbage."""

import runpy

from settled.imports import collect_seldom, defer_pandas

collect_seldom()
defer_pandas()
runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
