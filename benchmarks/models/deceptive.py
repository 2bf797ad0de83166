"""Models whose first samples look settled, and are not."""

import math


def jump(rng, p: float):
    return 1 + rng.normal() + (0.1 / p if rng.random() < p else 0.0)


def pareto(rng, shape: float):
    return (1 - rng.random()) ** (-1 / shape)


def lognormal(rng, sigma: float):
    return rng.lognormal(0, sigma)


def drift(rng, time: float):
    x, memory = 0.0, math.exp(-1 / time)
    while True:  # x relaxes from 0 to 1, under ten times its own noise
        x = 1 + memory * (x - 1) + 0.1 * math.sqrt(1 - memory * memory) * rng.normal()
        yield x + rng.normal()


def harmless(rng, p: float, centre: float):
    return centre + rng.normal() + (rng.random() < p)
