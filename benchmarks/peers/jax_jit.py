"""JAX, with each batch fused by jit."""

import itertools
import os
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
from jax import lax, random

from peers.numpy_arrays import in_batches

_PI_BATCH, _BATCH = 1 << 28, 1 << 24


def _pi(key: Any) -> Any:
    x, y = (random.uniform(part, (_PI_BATCH,)) for part in random.split(key))
    return jnp.sum(x * x + y * y <= 1)


def _asian(key: Any) -> Any:
    def step(i: Any, carry: Any) -> Any:
        log_return = (
            carry[0] + 0.03 / 64 + 0.2 / 8 * random.normal(random.fold_in(key, i), (_BATCH,))
        )
        return log_return, carry[1] + jnp.exp(log_return)

    _, path = lax.fori_loop(0, 64, step, (jnp.zeros(_BATCH), jnp.zeros(_BATCH)), unroll=8)
    return 0.95122942 * jnp.maximum(path * (100 / 64) - 100, 0).sum()


def _photon(key: Any) -> Any:
    def step(carry: Any) -> Any:
        key, z, cosine, alive = carry
        key, *parts = random.split(key, 5)
        path, absorption, polar, azimuth = (random.uniform(part, (_BATCH,)) for part in parts)
        z = jnp.where(alive, z - jnp.log(1 - path) * cosine, z)
        t = 0.4375 / (0.25 + 1.5 * polar)
        turn = (1.5625 - t * t) / 1.5
        cosine = cosine * turn + jnp.sqrt(abs((1 - turn**2) * (1 - cosine**2))) * jnp.cos(
            jnp.pi * azimuth
        )
        return key, z, cosine, alive & (z >= 0) & (z <= 20) & (absorption < 0.99)

    start = key, jnp.zeros(_BATCH), jnp.ones(_BATCH), jnp.ones(_BATCH, bool)
    return jnp.sum(lax.while_loop(lambda carry: carry[3].any(), step, start)[1] < 0)


def contestants() -> dict[str, dict[str, Any]]:
    seeds = itertools.count()

    def runner(work: Any, batch: int) -> Any:
        compiled = jax.jit(lambda seed: work(random.key(seed)))
        return in_batches(lambda: compiled(next(seeds)), batch)

    return {
        "JAX": {
            "pi": runner(_pi, _PI_BATCH),
            "asian": runner(_asian, _BATCH),
            "photon": runner(_photon, _BATCH),
        }
    }
