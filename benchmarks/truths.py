"""Works out, with nothing of settled, the answers in workloads.py that have no closed form."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

BATCH, BATCHES = 1 << 18, 64
rng = np.random.default_rng(1)


def heston() -> list[float]:
    log_return, variance, dt = np.zeros(BATCH), np.full(BATCH, 0.04), 1 / 64
    for _ in range(64):
        (first, second), floored = rng.standard_normal((2, BATCH)), np.maximum(variance, 0)
        spread = np.sqrt(floored * dt)
        log_return += (0.03 - floored / 2) * dt + spread * first
        variance += 1.5 * (0.04 - floored) * dt + 0.3 * spread * (0.51**0.5 * second - 0.7 * first)
    return [np.maximum(100 * np.exp(log_return) - 100, 0).mean()]


def dose() -> list[float]:
    """The reflected share, and the share that is absorbed in the first half of the depth."""
    depth, heading, reflected, shallow = np.zeros(BATCH), np.ones(BATCH), 0, 0
    while depth.size:
        depth = depth + rng.exponential(size=depth.size) * heading
        inside, absorbed = (depth >= 0) & (depth <= 11), rng.random(depth.size) < 1 / 11
        reflected += np.sum(depth < 0)
        shallow += np.sum(inside & absorbed & (depth < 5.5))
        depth, heading = depth[inside & ~absorbed], heading[inside & ~absorbed]
        turn = (1.81 - (0.19 / (0.1 + 1.8 * rng.random(depth.size))) ** 2) / 1.8
        sines = np.sqrt(abs((1 - turn**2) * (1 - heading**2)))
        heading = heading * turn + sines * np.cos(np.pi * rng.random(depth.size))
    return [reflected / BATCH, shallow / BATCH]


def epidemic() -> list[float]:
    """The final size, and the infected share at time 5, from the master equation."""
    susceptible, infected = (axis.ravel() for axis in np.mgrid[:100, :101])
    states = np.flatnonzero((infected > 0) & (susceptible + infected <= 100))
    rates = sparse.lil_array((infected.size, infected.size))
    for state in states:
        infection = 0.02 * susceptible[state] * infected[state]
        if infection:
            rates[state - 100, state] = infection
        rates[state - 1, state] = infected[state]
        rates[state, state] = -infection - infected[state]
    start = 1.0 * ((susceptible == 99) & (infected == 1))
    at_five, at_end = (expm_multiply(time * rates.tocsr(), start) for time in (5, 80))
    return [at_end @ (1 - susceptible / 100), at_five @ infected / 100]


if __name__ == "__main__":
    print("epidemic", epidemic())
    for simulate in (dose, heston):
        means = np.array([simulate() for _ in range(BATCHES)])
        print(simulate.__name__, means.mean(0), "±", means.std(0, ddof=1) / BATCHES**0.5)
