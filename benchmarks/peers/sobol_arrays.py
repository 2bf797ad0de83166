"""The Asian call by a Brownian bridge, on QMCPy's and on SciPy's Sobol points, in NumPy."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

STEPS, SPOT, STRIKE, RATE, VOLATILITY = 64, 100.0, 100.0, 0.05, 0.2
_BATCH = 1024  # stays in the cache
_TIMES = np.arange(1, STEPS + 1) / STEPS
_DRIFT = (RATE - VOLATILITY**2 / 2) * _TIMES

Floats = NDArray[np.float64]


def _bridge() -> Floats:
    """A path is its normals times this."""
    order = sorted(range(STEPS), key=lambda i: -((i + 1) & -(i + 1)))
    factor = np.linalg.cholesky(np.minimum.outer(_TIMES[order], _TIMES[order]))
    return np.ascontiguousarray(factor[np.argsort(order)].T)


_PATHS = VOLATILITY * _bridge()


def _payoffs(points: Floats) -> Floats:
    prices = np.exp(special.ndtri(points) @ _PATHS + _DRIFT)
    return np.exp(-RATE) * np.maximum(SPOT * prices.mean(axis=-1) - STRIKE, 0)


def _until(atol: float, threads: int, more: list[Callable[[int, int], float]]) -> tuple[float, int]:
    """Doubles the replicates until Student's interval alone is narrow enough."""
    sums, done, t = np.zeros(len(more)), 0, stats.t.ppf(0.975, len(more) - 1)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            end = max(2 * done, _BATCH)
            sums += [job.result() for job in [pool.submit(each, done, end) for each in more]]
            done = end
            if t * stats.sem(sums / done) <= atol:
                return float(sums.mean() / done), done * len(more)


def by_scipy(atol: float, threads: int, seed: int) -> tuple[float, int]:
    def replicate(rng: np.random.Generator) -> Callable[[int, int], float]:
        engine = stats.qmc.Sobol(STEPS, bits=32, seed=rng)
        return lambda first, end: sum(
            _payoffs(engine.random(_BATCH) + 2.0**-33).sum() for _ in range(first, end, _BATCH)
        )

    return _until(atol, threads, [*map(replicate, np.random.default_rng(seed).spawn(32))])


def by_qmcpy(atol: float, threads: int, seed: int) -> tuple[float, int]:
    """Its points with our batches, which is quicker than its own stopping criteria."""
    import qmcpy

    def replicate(number: int) -> Callable[[int, int], float]:
        net = qmcpy.DigitalNetB2(STEPS, seed=32 * seed + number, order="GRAY")
        return lambda first, end: sum(
            _payoffs(net(n_min=at, n_max=at + _BATCH)).sum() for at in range(first, end, _BATCH)
        )

    return _until(atol, threads, [*map(replicate, range(32))])


def by_qmcpy_criterion(atol: float, threads: int, seed: int) -> tuple[float, int]:
    import qmcpy

    net = qmcpy.DigitalNetB2(STEPS, seed=seed, replications=32)
    integrand = qmcpy.CustomFun(qmcpy.Uniform(net), _payoffs)
    rule = qmcpy.CubQMCRepStudentT(integrand, abs_tol=atol, alpha=0.05, n_limit=2**30)
    mean, facts = rule.integrate()
    return float(mean), int(facts.n_total)
