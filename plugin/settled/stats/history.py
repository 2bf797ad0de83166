"""A chunk's estimates at each of its rungs, from the rounded sums that the stop rule read."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.shape import OF_CONTRAST, Component, Shape
from settled.stats.contrast_state import contrast_states
from settled.stats.estimates.interval import Estimate, Targets
from settled.stats.estimator import Estimator
from settled.stats.moments import Exact, Moments, Sums, about_zero, in_units, read_sums
from settled.stats.replicates.scatter import covered, replicate_means, scatter_at
from settled.stats.state import State

_UNREAD = Moments(1, 0, 0, (0, 0, 0, 0), (0, 0), (0, 0))


def _moments(samples: int, part: Any, highest: float) -> Moments:
    bits, powers = about_zero(samples, float(part["shift"]), [in_units(p) for p in part["power"]])
    return Moments(
        samples, int(part["nonzero"]), bits, powers, (highest - part["spread"], 0), (highest, 0)
    )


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


def _sums(shape: Shape, state: State, place: int, shown: list[int]) -> Sums:
    rung, n = state.rungs[place], covered(state, place)
    parts = rung["components"]
    # Only replicates need more of the extremes than their distance.
    highest = state.replicates.sums[place, :, -1] if state.replicates else parts["spread"]
    components = [_UNREAD] * len(parts)
    for number in shown:
        components[number] = _moments(n, parts[number], float(highest[number]))
    sums = Sums(n, components, {}, scatter=scatter_at(state, place, n, shape.pairs))
    for a, b in shape.pairs:
        pair = state.pairs.index((shape.components[a].name, shape.components[b].name))
        shifts = parts["shift"][[a, b]].tolist()
        sums.add_product(a, b, Exact.of(float(rung["products"][pair])), *shifts)
    return sums


def history(
    estimator: Estimator, state: State, least: int, targets: Targets
) -> Iterator[tuple[int, int, Estimate]]:
    """The samples, the events and an estimate, of each scalar output and all that is watched."""
    declaration, z = estimator.declaration, estimator.z
    shown = _shown_components(estimator, state, targets)
    watched = {name: each for name, each in declaration.expressions.items() if name in targets}
    contrasts = contrast_states(state)
    for place, rung in enumerate(state.rungs):
        if rung["samples"] < max(least, 2):
            continue
        sums = _sums(estimator.shape, state, place, shown)
        sums.contrasts = {k: _sums(OF_CONTRAST, own, place, [0]) for k, own in contrasts.items()}
        known = {number: estimator.of_component(number, sums) for number in shown}
        found = list(known.values())
        for tail in (tail for each in watched.values() for tail in each.tails):
            value, width = state.readings[estimator.reading_key(tail)][place].tolist()
            width = width if math.isfinite(width) else math.nan
            reading = Estimate(tail.name, None, value, width / z, width, math.nan, width >= 0)
            known[estimator.number_of[tail.name]] = reading
        found += [estimator.of_derived(name, known, sums) for name in watched]
        yield from ((int(rung["samples"]), int(rung["events"]), estimate) for estimate in found)


def chain_means(
    estimator: Estimator, state: State, targets: Targets
) -> Iterator[tuple[Component, int, NDArray[np.float64]]]:
    """At each rung: the chains' length, and each one's mean over its latest half."""
    for number in _shown_components(estimator, state, targets):
        for place, rung in enumerate(state.rungs):
            means = rung["components"]["shift"][number] + replicate_means(state, place)[number]
            yield estimator.shape.components[number], int(rung["samples"]) // len(means), means
