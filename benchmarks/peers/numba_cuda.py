"""Numba CUDA, with fast math and its own generator held in registers."""

import math
from typing import Any

import numpy as np

np.row_stack = np.vstack  # numba-cuda needs it under NumPy 2.5

from numba import cuda  # noqa: E402
from numba.cuda import random  # noqa: E402

from peers.scalar_samples import samplers  # noqa: E402

_THREADS = 256
_device = cuda.jit(device=True, fastmath=True)
_STATE = random.xoroshiro128p_type


@_device
def _exponential(states: Any, thread: int) -> Any:
    return -math.log(random.xoroshiro128p_uniform_float32(states, thread) + np.float32(1e-30))


def _runner(sample: Any, states: Any, blocks: int) -> Any:
    @cuda.jit(fastmath=True)
    def kernel(states: Any, each: int, sums: Any) -> None:
        thread, own, total = cuda.grid(1), cuda.local.array(1, _STATE), 0.0
        own[0] = states[thread]
        for _ in range(each):
            total += sample(own, 0)
        states[thread] = own[0]
        sums[thread] = total

    sums = cuda.device_array(blocks * _THREADS)

    def mean(samples: int) -> tuple[float, int]:
        each = max(1, samples // sums.size)
        kernel[blocks, _THREADS](states, each, sums)
        return sums.copy_to_host().mean() / each, each * sums.size

    return mean


def contestants() -> dict[str, dict[str, Any]]:
    blocks = 8 * cuda.get_current_device().MULTIPROCESSOR_COUNT
    states = random.create_xoroshiro128p_states(blocks * _THREADS, seed=1)
    samples = samplers(
        random.xoroshiro128p_uniform_float32, random.xoroshiro128p_normal_float32, _exponential
    )
    return {
        "Numba CUDA": {
            key: _runner(_device(sample), states, blocks) for key, sample in samples.items()
        }
    }
