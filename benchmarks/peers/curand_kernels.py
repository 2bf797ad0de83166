"""Hand-written CUDA with cuRAND."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cupy as cp
import numpy as np
from cuda.pathfinder import find_nvidia_header_directory

from peers.nvcc import build

THREADS, _STATE_BYTES = 256, 64

Mean = Callable[[int], tuple[float, int]]


def _runner(module: cp.RawModule, name: str, states: cp.ndarray, blocks: int) -> Mean:
    kernel = module.get_function(name)

    def mean(samples: int) -> tuple[float, int]:
        each, total = 2 * max(1, samples // (2 * blocks * THREADS)), cp.zeros(1)
        kernel((blocks,), (THREADS,), (states, np.int32(each), total))
        return float(total[0]) / (each * blocks * THREADS), each * blocks * THREADS

    return mean


def build_with_curand(source: Path, *options: str) -> cp.RawModule:
    return build(source, f"-I{find_nvidia_header_directory('curand')}", *options)


@cache
def _module(generator: str, fast: bool) -> cp.RawModule:
    options = [f"-DPHILOX={int(generator == 'Philox')}", *["--use_fast_math"] * fast]
    return build_with_curand(Path(__file__).with_suffix(".cu"), *options)


@cache
def seeded_states(generator: str) -> tuple[cp.ndarray, int]:
    """And the number of blocks: a whole number of waves at any likely occupancy."""
    blocks = 24 * cp.cuda.Device().attributes["MultiProcessorCount"]
    states = cp.empty(blocks * THREADS * _STATE_BYTES, cp.uint8)
    _module(generator, True).get_function("seed")((blocks,), (THREADS,), (states,))
    return states, blocks


def contestants() -> dict[str, dict[str, Mean]]:
    found = {}
    for generator in ("XORWOW", "Philox"):
        states, blocks = seeded_states(generator)
        for fast in (False, True):
            module = _module(generator, fast)
            name = f"cuRAND {generator}" + ", fast math" * fast
            found[name] = {
                key: _runner(module, key, states, blocks) for key in ("pi", "asian", "photon")
            }
            if fast and generator == "XORWOW":
                found[f"{name}, lane refill"] = {
                    "photon": _runner(module, "photon_refilling", states, blocks)
                }
    return found
