"""Places in a population, as Python's `random` draws them."""

import bisect
import itertools
import math

from . import Array, Number, Rng, np, stored


def running_totals(weights: Array) -> Array:
    return list(itertools.accumulate(weights))


def total_of(totals: Array, options: int) -> Number:
    if len(totals) != options:
        raise ValueError("the number of weights does not match the population")
    if not 0 < totals[-1] < math.inf:
        raise ValueError("the total of the weights must be positive and finite")
    return totals[-1]


def by_totals(rng: Rng, totals: Array, total: Number) -> Number:
    return bisect.bisect_right(totals, rng.random() * total, 0, len(totals) - 1)


def from_pool(rng: Rng, options: int, count: int) -> Array:
    """Fisher and Yates's shuffle, of the first `count` places only."""
    if count > options:
        raise ValueError("there are too few options to choose from without replacement")
    pool = stored(np.arange(options))
    for here in range(count):
        there = rng.integers(here, options)
        pool[here], pool[there] = pool[there], pool[here]
    return pool
