"""Hand-written CUDA for the everyday workloads, with fast math."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np

from peers.curand_kernels import THREADS, build_with_curand, seeded_states

# Each workload's second answer, as a sum over its kernel's bins.
_FROM_BINS: dict[str, Callable[[Any], float] | None] = {
    **dict.fromkeys(("heston", "ising", "ruin")),
    "dose": lambda bins: bins[:800].sum(),
    "spectrum": lambda bins: bins[51:102].sum(),
    "epidemic": lambda bins: bins[24] / 100,
    "weighted": lambda bins: bins[41:81].sum(),
    "curve": lambda bins: bins[99],
}


def contestants() -> dict[str, dict[str, Any]]:
    module = build_with_curand(Path(__file__).with_suffix(".cu"), "--use_fast_math")
    states, blocks = seeded_states("XORWOW")

    def runner(name: str) -> Any:
        side_by_side, batch = (blocks, 1) if name == "ising" else (blocks * THREADS, 8)

        def means(samples: int) -> tuple[list[float], int]:
            each, results = batch * max(1, samples // (batch * side_by_side)), cp.zeros(2 + 1600)
            module.get_function(name)((blocks,), (THREADS,), (states, np.int32(each), results))
            found, read = results.get() / (each * side_by_side), _FROM_BINS[name]
            return [found[0], *([read(found[2:])] if read else [])], each * side_by_side

        return means

    return {"cuRAND XORWOW, fast math": {name: runner(name) for name in _FROM_BINS}}
