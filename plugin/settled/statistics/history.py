"""A chunk's estimates at each of its rungs, from the rounded sums that the stop rule read."""

import math
from collections.abc import Iterator
from typing import Any

from settled.statistics.derived import estimate_derived
from settled.statistics.estimator import Estimator
from settled.statistics.interval import Estimate, Targets, estimate_component
from settled.statistics.moments import Exact, Moments, Sums, about_zero, in_units, read_sums
from settled.statistics.state import State

_UNREAD = Moments(1, 0, 0, (0, 0, 0, 0), (0, 0), (0, 0))


def _moments(samples: int, part: Any) -> Moments:
    bits, powers = about_zero(samples, float(part["shift"]), [in_units(p) for p in part["power"]])
    return Moments(samples, int(part["nonzero"]), bits, powers, (0, 0), (part["spread"], 0))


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


def _sums(estimator: Estimator, state: State, rung: Any, shown: list[int]) -> Sums:
    n, parts, shape = int(rung["samples"]), rung["components"], estimator.shape
    components = [_UNREAD] * len(parts)
    for number in shown:
        components[number] = _moments(n, parts[number])
    sums = Sums(n, components, {})
    for a, b in shape.pairs:
        place = state.pairs.index((shape.components[a].name, shape.components[b].name))
        shifts = parts["shift"][[a, b]].tolist()
        sums.add_product(a, b, Exact.of(float(rung["products"][place])), *shifts)
    return sums


def history(
    estimator: Estimator, state: State, least: int, targets: Targets
) -> Iterator[tuple[int, int, Estimate]]:
    """The samples, the events and an estimate, of each scalar output and all that is watched."""
    declaration, shape, z = estimator.declaration, estimator.shape, estimator.z
    shown = _shown_components(estimator, state, targets)
    watched = {name: each for name, each in declaration.expressions.items() if name in targets}
    for place, rung in enumerate(state.rungs):
        if rung["samples"] < max(least, 2):
            continue
        sums, known = _sums(estimator, state, rung, shown), {}
        for number in shown:
            part, moments = shape.components[number], sums.components[number]
            known[number] = estimate_component(
                part.name, part.index, moments, part.output.bounds, z
            )
        found = list(known.values())
        for tail in (tail for each in watched.values() for tail in each.tails):
            value, width = state.readings[estimator.reading_key(tail)][place].tolist()
            width = width if math.isfinite(width) else math.nan
            reading = Estimate(tail.name, None, value, width / z, width, math.nan, width >= 0)
            known[estimator.number_of[tail.name]] = reading
        for name, expression in watched.items():
            inputs = {n: known[n] for n in map(estimator.number_of.__getitem__, expression.inputs)}
            found.append(estimate_derived(name, expression, inputs, sums, estimator.constants, z))
        yield from ((sums.count, int(rung["events"]), estimate) for estimate in found)
