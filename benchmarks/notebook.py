"""Time to answer in a notebook's kernel: `notebook.py cpu`, or `notebook.py gpu`.

The compile cache starts empty. Each time is that of a whole cell, as a client sees it.
"""

import os
import sys
import tempfile
import time
from typing import Any

from jupyter_client.manager import run_kernel

from harness import Spread

REPEATS = 5
MODEL = """
from math import sqrt

def walk(rng, barrier: float, steps: int = 32):
    position = {start}
    for _ in range(steps):
        position += rng.normal() * sqrt(1 / steps)
        if position >= barrier:
            return {{"reached": True}}
    return {{"reached": False}}
"""
RUN = """
results = settled.run(
    walk, sweep={{"barrier": [{first}, 1, 1.5]}}, stop={{"rtol": 0.03}},
    execution={{"backend": "{backend}"}}, {more}
)
assert set(results.summary["status"]) == {{"converged"}}
"""


def measure(backend: str, client: Any) -> None:
    def cell(code: str) -> float:
        started = time.perf_counter()
        if client.execute_interactive(code, timeout=120)["content"]["status"] != "ok":
            raise RuntimeError("the cell failed")
        return time.perf_counter() - started

    def run(first: float, more: str = "") -> str:
        return RUN.format(first=first, backend=backend, more=more)

    rounds, plots = range(1, REPEATS + 1), "plots={'enabled': True},"
    first = cell("import settled\n" + MODEL.format(start=0.0) + run(0.5))
    edits = [cell(MODEL.format(start=i / 100) + run(0.5)) for i in rounds]
    changes = [cell(run(0.5 + i / 100)) for i in rounds]
    plotted = [cell(run(0.6 + i / 100, plots)) for i in rounds]
    print(f"first cell {first:.1f} s; an edit {Spread(edits)} s")
    print(f"new parameters {Spread(changes)} s; with the report's plots {Spread(plotted)} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SETTLED_CACHE_DIR"] = f"{scratch}/cache"
        with run_kernel(cwd=scratch) as kernel:
            measure(sys.argv[1], kernel)
