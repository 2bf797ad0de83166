"""A chunk's estimates at each of its rungs, from the rounded sums that the stop rule read."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.shape import Component
from settled.stats.contrasts import CONTRASTS
from settled.stats.covariances import COVARIANCES
from settled.stats.estimates.interval import Estimate, Targets
from settled.stats.estimator import Estimator
from settled.stats.failures import FAILURES
from settled.stats.moments import MOMENTS, Moments, rounded_moments
from settled.stats.registry import read_sums
from settled.stats.replicates.statistic import CHAINS, SOBOL, Pairs
from settled.stats.rule import Rung
from settled.stats.state import State
from settled.stats.statistic import Statistic, Sums
from settled.stats.tails.statistic import TAILS

_UNREAD = Moments(1, 0, 0, (0, 0, 0, 0), (0, 0), (0, 0))


def _shown_components(estimator: Estimator, state: State, targets: Targets) -> list[int]:
    """The scalars, and of each watched array the component that ended furthest from its target."""
    components = estimator.shape.components
    shown = [number for number, each in enumerate(components) if each.index is None]
    if arrays := [n for n in targets if n in estimator.declaration.array_outputs]:
        last = estimator.estimates(read_sums(estimator.shape, state))
        for name in arrays:
            own = (number for number, each in enumerate(components) if each.name == name)
            shown.append(max(own, key=lambda number: last[number].excess(*targets[name])))
    return shown


def _highest(state: State, spread: NDArray[np.float64]) -> NDArray[np.float64]:
    """A rung keeps only the distance of its extremes, and an interval asks whether one is zero.

    So they are placed with one at zero only if the whole chunk has it there.
    """
    if (name := MOMENTS.array("totals")) not in state:
        return 2 * spread
    lowest, highest = state[name]["lowest"], state[name]["highest"]
    return np.where(lowest == 0, spread, np.where(highest == 0, 0.0, 2 * spread))


def _sums(state: State, place: int, shown: Sequence[int], pairs: Pairs) -> Sums:
    """The moments of the `shown` components, and the scatter of any replicates."""
    parts, n = state[MOMENTS.array("rungs")][place], int(state.rungs["samples"][place])
    highest, values = _highest(state, parts["spread"]), dict[Statistic[Any], Any]()
    for own in (SOBOL, CHAINS):
        if own.array("replicate_rungs") in state:
            n, highest = own.covered(state, place), own.highest(state, place)
            values[own] = own.scatter(state, place, n, pairs)
    values[MOMENTS] = [_UNREAD] * len(parts)
    gaps = MOMENTS.array("missing_rungs")
    missing = state[gaps][place].tolist() if gaps in state else [0] * len(parts)
    for number in shown:
        count = n - missing[number]
        values[MOMENTS][number] = rounded_moments(parts[number], count, float(highest[number]))
    return Sums(n, values)


def _readings(estimator: Estimator, state: State, place: int) -> Iterator[tuple[str, Estimate]]:
    """A tail that was asked for only later has none."""
    for tail in estimator.declaration.tails:
        if (array := TAILS.readings(estimator.reading_key(tail))) in state:
            value, width = state[array][place].tolist()
            width = width if math.isfinite(width) else math.nan
            stderr = width / estimator.z
            yield tail.name, Estimate(tail.name, None, value, stderr, width, math.nan, width >= 0)


def rung_at(estimator: Estimator, state: State, place: int, shown: Sequence[int]) -> Rung:
    """With the moments of the `shown` components, which are at least the scalar outputs."""
    shape, counts = estimator.shape, state.rungs[place]
    sums = _sums(state, place, shown, shape.pairs)
    if shape.pairs:
        contrasts = CONTRASTS.as_outputs(state).items()
        sums.values[COVARIANCES] = COVARIANCES.at_rung(shape, state, place, sums)
        sums.values[CONTRASTS] = {key: _sums(own, place, [0], []) for key, own in contrasts}
    readings, failed = dict(_readings(estimator, state, place)), FAILURES.at_rung(state, place)
    return Rung(int(counts["samples"]), int(counts["events"]), sums, readings, failed)


def history(
    estimator: Estimator, state: State, least: int, targets: Targets
) -> Iterator[tuple[int, int, Estimate]]:
    """The samples, the events and an estimate, of each scalar output and all that is watched."""
    shown = _shown_components(estimator, state, targets)
    for place, samples in enumerate(state.rungs["samples"].tolist()):
        if samples >= max(least, 2):
            rung = rung_at(estimator, state, place, shown)
            for estimate in estimator.estimates(rung.sums, shown, targets, rung.readings):
                yield rung.samples, rung.events, estimate


def chain_means(
    estimator: Estimator, state: State, targets: Targets
) -> Iterator[tuple[Component, int, NDArray[np.float64]]]:
    """At each rung: the chains' length, and each one's mean over its latest half."""
    if not CHAINS.applies_to(estimator.declaration):
        return
    shifts = state[MOMENTS.array("rungs")]["shift"]
    for number in _shown_components(estimator, state, targets):
        for place, rung in enumerate(state.rungs):
            means = shifts[place, number] + CHAINS.means(state, place)[number]
            yield estimator.shape.components[number], int(rung["samples"]) // len(means), means
