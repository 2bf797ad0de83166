"""Hand-written CUDA with cuRAND."""

from collections.abc import Callable
from pathlib import Path

import cupy as cp
import numpy as np
from cuda.pathfinder import find_nvidia_header_directory

from peers.nvcc import build

_THREADS, _STATE_BYTES = 256, 64

Mean = Callable[[int], tuple[float, int]]


def _runner(module: cp.RawModule, name: str, states: cp.ndarray, blocks: int) -> Mean:
    kernel = module.get_function(name)

    def mean(samples: int) -> tuple[float, int]:
        each, total = 2 * max(1, samples // (2 * blocks * _THREADS)), cp.zeros(1)
        kernel((blocks,), (_THREADS,), (states, np.int32(each), total))
        return float(total[0]) / (each * blocks * _THREADS), each * blocks * _THREADS

    return mean


def contestants() -> dict[str, dict[str, Mean]]:
    # A whole number of waves at any likely occupancy.
    blocks = 24 * cp.cuda.Device().attributes["MultiProcessorCount"]
    found = {}
    for generator in ("XORWOW", "Philox"):
        states = cp.empty(blocks * _THREADS * _STATE_BYTES, cp.uint8)
        for fast in (False, True):
            options = [
                f"-DPHILOX={int(generator == 'Philox')}",
                f"-I{find_nvidia_header_directory('curand')}",
            ]
            module = build(Path(__file__).with_suffix(".cu"), *options, *["--use_fast_math"] * fast)
            if not fast:
                module.get_function("seed")((blocks,), (_THREADS,), (states,))
            name = f"cuRAND {generator}" + ", fast math" * fast
            found[name] = {
                key: _runner(module, key, states, blocks) for key in ("pi", "asian", "photon")
            }
            if fast and generator == "XORWOW":
                found[f"{name}, lane refill"] = {
                    "photon": _runner(module, "photon_refilling", states, blocks)
                }
    return found
