"""Numba on one core, with fast math and NumPy's fastest generator."""

from typing import Any

import numba
import numpy as np

from peers.scalar_samples import samplers

_inline = numba.njit(fastmath=True, inline="always", error_model="numpy")


def _runner(sample: Any) -> Any:
    @numba.njit(fastmath=True, error_model="numpy")
    def total(rng: Any, samples: int) -> float:
        result = 0.0
        for _ in range(samples):
            result += sample(rng, 0)
        return result

    rng = np.random.Generator(np.random.SFC64(1))
    return lambda samples: (total(rng, samples) / samples, samples)


def contestants() -> dict[str, dict[str, Any]]:
    samples = samplers(
        _inline(lambda rng, _: rng.random(dtype=np.float32)),
        _inline(lambda rng, _: rng.standard_normal(dtype=np.float32)),
        _inline(lambda rng, _: rng.standard_exponential(dtype=np.float32)),
    )
    return {"Numba": {key: _runner(_inline(sample)) for key, sample in samples.items()}}
