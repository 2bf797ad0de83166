"""At which counts a run would likely miss a rare part of an output's law, and its mean with it."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from settled.spec.declaration.tail_bins import Floats
from settled.stats.doubts.statistic import Doubt, DoubtKind

_Z, _USUAL_MISSES = 1.96, 0.05
_MOST_ADDED_MISSES = 0.01
_EXPECTED = 0.2 * 1.5 ** np.arange(9)  # samples of a run in each tail that is tried
_LAST_OCTAVE = 62
_NEAR = 0.3  # a sample that moves the mean by fewer standard errors than this can be missed

_erfc = np.vectorize(math.erfc, otypes=[float])


def _risks(values: Floats, weights: Floats, counts: Floats, rate: float) -> Floats:
    """By count, for the upper tail: the added chance of a miss, the tail's chance and its shift.

    A run that has no sample of the tail gets the interval of interval.py, from the rest.
    """
    order = np.argsort(-values, kind="stable")
    values, weights = values[order], weights[order]
    values = values - values[np.searchsorted(np.cumsum(weights), 0.5)]
    powers = weights * values ** np.arange(5)[:, None]
    in_tail = np.pad(np.cumsum(powers[:2], axis=1), ((0, 0), (1, 0)))
    in_rest = np.cumsum(powers[:, ::-1], axis=1)[:, ::-1]
    n = counts[:, None]
    cuts = np.searchsorted(in_tail[0], np.minimum(_EXPECTED / n, 0.5), "right") - 1
    (chance, total), (_, mean, second, _, fourth) = in_tail[:, cuts], in_rest[:, cuts]
    shift = total - chance * mean / (1 - chance)
    stderr = np.sqrt(np.maximum(second - mean * mean, 0)) / n**rate
    guard = _Z * _Z * np.nan_to_num(np.sqrt(fourth / second)) / (2 * n)
    margin = guard + np.hypot(guard, _Z * stderr) - shift
    missed = np.nan_to_num(_erfc(margin / stderr / math.sqrt(2)) / 2)
    added = np.exp(-n * chance) * (missed - _USUAL_MISSES / 2)
    return np.stack([added, chance, shift])[:, np.arange(len(counts)), added.argmax(axis=1)]


def doubts_of(
    component: int, values: Floats, weights: Floats, least: int, rate: float
) -> Iterator[Doubt]:
    """From weighted samples that reach far into the tails, for runs of at least `least` samples.

    The standard error falls as the count to the power `rate`.
    """
    usable = np.isfinite(values) & (weights > 0)
    values, weights = values[usable], weights[usable] / weights[usable].sum()
    distances = np.abs(values - weights @ values)
    if distances.max(initial=0) <= _NEAR * (weights @ distances) * least ** (1 - rate):
        return
    unit = np.abs(values).max()
    octaves = np.arange(least.bit_length() - 1, _LAST_OCTAVE)
    counts = np.ldexp(1.0, octaves)
    with np.errstate(all="ignore"):
        upper, lower = (_risks(values / each, weights, counts, rate) for each in (unit, -unit))
    added, chance, shift = np.where(upper[0] >= lower[0], upper, lower * [[1], [1], [-1]])
    for doubted, group in groupby(range(len(octaves)), lambda at: added[at] > _MOST_ADDED_MISSES):
        if doubted:
            own = list(group)
            since, until = 1 << int(octaves[own[0]]), 2 << int(octaves[own[-1]])
            worst = max(own, key=added.__getitem__)
            effect = float(chance[worst]), float(shift[worst] * unit)
            yield Doubt(DoubtKind.MEASURED_BRANCH, component, since, until, *effect)
