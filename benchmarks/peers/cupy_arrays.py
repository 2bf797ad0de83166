"""CuPy arrays."""

from types import SimpleNamespace
from typing import Any

import cupy as cp

from peers.numpy_arrays import array_workloads


def contestants() -> dict[str, dict[str, Any]]:
    # RandomState fills float32 arrays straight from cuRAND.
    state = cp.random.RandomState(1)
    rng = SimpleNamespace(random=state.random_sample, standard_normal=state.standard_normal)
    return {"CuPy arrays": array_workloads(cp, rng, 1 << 25)}
