"""Whole-array code in float32, in batches. NumPy and CuPy both run it."""

from typing import Any

import numpy as np


def array_workloads(xp: Any, rng: Any, batch: int) -> dict[str, Any]:
    def uniform(size: int) -> Any:
        return rng.random(size, dtype=xp.float32)

    def pi() -> Any:
        x, y = uniform(batch), uniform(batch)
        x *= x
        y *= y
        x += y
        return xp.count_nonzero(x <= 1)

    def asian() -> Any:
        log_return, path = xp.zeros(batch, xp.float32), xp.zeros(batch, xp.float32)
        for _ in range(64):
            step = rng.standard_normal(batch, dtype=xp.float32)
            step *= 0.2 / 8
            step += 0.03 / 64
            log_return += step
            path += xp.exp(log_return, out=step)
        return 0.95122942 * xp.maximum(path * (100 / 64) - 100, 0).sum(dtype=xp.float64)

    def photon() -> Any:
        z, cosine, reflected = xp.zeros(batch, xp.float32), xp.ones(batch, xp.float32), 0
        while True:
            z -= xp.log(1 - uniform(z.size)) * cosine
            reflected += xp.count_nonzero(z < 0)
            alive = xp.flatnonzero((z >= 0) & (z <= 20) & (uniform(z.size) < 0.99))
            if not alive.size:
                return reflected
            z, cosine = z[alive], cosine[alive]
            t = 0.4375 / (0.25 + 1.5 * uniform(z.size))
            turn = (1.5625 - t * t) * (1 / 1.5)
            sines = xp.sqrt(abs((1 - turn * turn) * (1 - cosine * cosine)))
            cosine = cosine * turn + sines * xp.cos(np.pi * uniform(z.size))

    return {work.__name__: in_batches(work, batch) for work in (pi, asian, photon)}


def in_batches(work: Any, batch: int) -> Any:
    def mean(samples: int) -> tuple[float, int]:
        totals = [work() for _ in range(max(1, samples // batch))]
        return sum(map(float, totals)) / (len(totals) * batch), len(totals) * batch

    return mean


def contestants() -> dict[str, dict[str, Any]]:
    # Batches that stay in the cache.
    return {"NumPy": array_workloads(np, np.random.Generator(np.random.SFC64(1)), 1 << 16)}
