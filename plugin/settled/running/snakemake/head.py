"""Snakemake's process under `settled run`: it starts the workers, and then becomes Snakemake.

Their imports and the CUDA context then overlap Snakemake's own start.
"""

import atexit
import json
import runpy
import sys
import threading

from settled.imports import collect_seldom, defer_pandas
from settled.running.workers.pool import Pool

POOL = Pool()  # the executor's
atexit.register(POOL.close)


def main() -> None:
    """Takes a JSON list of the engine, the backend and whether to plot, and a module to run."""
    *sampler, plots = json.loads(sys.argv[1])
    POOL.prestart_writer(plots)
    threading.Thread(target=POOL.prestart_sampler, args=sampler).start()
    collect_seldom()
    defer_pandas()
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
