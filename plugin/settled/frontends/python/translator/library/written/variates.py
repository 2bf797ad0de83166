"""The laws of Python's `random`. Each public function is a method of random.Random.

As there, a result is a NumPy number if it is worked out from one.
"""

import math

from . import Number, Rng


def _typed_like(drawn: Number, parameter: Number) -> Number:
    return drawn + 0 * parameter


def random(rng: Rng) -> Number:
    return rng.random()


def uniform(rng: Rng, a: Number, b: Number) -> Number:
    return a + (b - a) * rng.random()


def triangular(rng: Rng, low: Number = 0.0, high: Number = 1.0, mode: Number = None) -> Number:
    """The ends may be in either order, and nothing keeps the mode between them."""
    width, u = high - low, rng.random()
    share = 0.5 if mode is None or width == 0 else (mode - low) / width
    if u <= share:
        return low + width * math.sqrt(u * share)
    return high + (low - high) * math.sqrt((1 - u) * (1 - share))


def normalvariate(rng: Rng, mu: Number = 0.0, sigma: Number = 1.0) -> Number:
    return mu + sigma * rng.standard_normal()


gauss = normalvariate


def lognormvariate(rng: Rng, mu: Number, sigma: Number) -> Number:
    return math.exp(normalvariate(rng, mu, sigma))


def expovariate(rng: Rng, lambd: Number = 1.0) -> Number:
    return rng.standard_exponential() / lambd


def gammavariate(rng: Rng, alpha: Number, beta: Number) -> Number:
    if not (alpha > 0 and beta > 0):
        raise ValueError("gammavariate needs alpha > 0 and beta > 0")
    return _typed_like(rng.standard_gamma(alpha), alpha) * beta


def betavariate(rng: Rng, alpha: Number, beta: Number) -> Number:
    return _typed_like(rng.beta(alpha, beta), alpha + 0 * beta)


def paretovariate(rng: Rng, alpha: Number) -> Number:
    return rng.random() ** (-1.0 / alpha)


def weibullvariate(rng: Rng, alpha: Number, beta: Number) -> Number:
    return alpha * rng.standard_exponential() ** (1.0 / beta)


def vonmisesvariate(rng: Rng, mu: Number, kappa: Number) -> Number:
    """From 0 to 2 pi, and uniform for a negative `kappa` too."""
    return (mu + rng.vonmises(0.0, max(kappa, 0))) % math.tau
