"""One sample of each workload in float32, for Numba to compile for either device."""

import math
from collections.abc import Callable
from typing import Any

from numpy import float32 as f32


def samplers(uniform: Any, normal: Any, exponential: Any) -> dict[str, Callable[..., Any]]:
    """Draws and samples both take the generator and a thread's number."""

    def pi(rng: Any, thread: int) -> Any:
        x, y = uniform(rng, thread), uniform(rng, thread)
        return f32(x * x + y * y <= f32(1))

    def asian(rng: Any, thread: int) -> Any:
        log_return = path = f32(0)
        for _ in range(64):
            log_return += f32(0.03 / 64) + f32(0.2 / 8) * normal(rng, thread)
            path += math.exp(log_return)
        return f32(0.95122942) * max(path * f32(100 / 64) - f32(100), f32(0))

    def photon(rng: Any, thread: int) -> Any:
        z, cosine, one = f32(0), f32(1), f32(1)
        while True:
            z += exponential(rng, thread) * cosine
            if z < f32(0) or z > f32(20) or uniform(rng, thread) > f32(0.99):
                return f32(z < f32(0))
            t = f32(0.4375) / (f32(0.25) + f32(1.5) * uniform(rng, thread))
            turn = (f32(1.5625) - t * t) * f32(1 / 1.5)
            sines = math.sqrt(abs((one - turn * turn) * (one - cosine * cosine)))
            cosine = cosine * turn + sines * math.cos(f32(math.pi) * uniform(rng, thread))

    return {"pi": pi, "asian": asian, "photon": photon}
