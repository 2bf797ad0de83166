"""Finds where a noisy, monotone quantity crosses a value, by bisection on a grid.

A point very near the crossing might take for ever to show its side. So the points have a cap on
their samples, which rises only when those around the undecided ones cannot close the bracket.
"""

import math
from collections.abc import Generator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from settled.stats.estimates.interval import Estimate

# An estimate must lie within reach of both ends of its bracket. It is moved by up to this share of
# that reach, which is less than its own noise. If that is not enough, a nearer end is sought.
SPARE = 0.07
_CAPS_TO_CENTRE = 3  # a flat stretch must not hold up an answer whose bracket is narrow enough


class Side(NamedTuple):
    sign: int  # zero if the interval holds the value
    sure: bool  # otherwise there is no interval, and the sign is only that of the mean
    distance: float = math.nan  # of the mean above the value

    @classmethod
    def of(cls, estimate: Estimate, threshold: float) -> "Side":
        distance = estimate.mean - threshold
        sign = (distance > 0) - (distance < 0)
        if not (estimate.trusted and math.isfinite(estimate.half_width)):
            return cls(sign, False, distance)
        sure = estimate.half_width < abs(distance)
        return cls(sign * sure, sure, distance)


Visits = Generator[tuple[int, int], Side, None]


class Steps(NamedTuple):
    """A grid's places are 0 to `last`."""

    last: int
    goal: int  # the width of a bracket that is narrow enough
    centred: bool = False  # the estimate must also lie within half of that from each end


def first_bracket(signs: Mapping[float, int] | Mapping[int, int]) -> tuple[float, float] | None:
    """The first neighbours, of those with a side, that have different ones."""
    known = sorted((place, sign) for place, sign in signs.items() if sign)
    return next(((a, b) for (a, one), (b, other) in pairwise(known) if one != other), None)


def interpolated(
    distances: Mapping[float, float] | Mapping[int, float], low: float, high: float
) -> float:
    """Where the means in a bracket first cross the value."""
    known = sorted((x, d) for x, d in distances.items() if low <= x <= high and math.isfinite(d))
    return next(
        a + (b - a) * before / (before - after)
        for (a, before), (b, after) in pairwise(known)
        if before and (not after or (before > 0) != (after > 0))
    )


def within_reach(estimate: float, low: float, high: float, reach: float) -> float:
    """Of both ends. It is eased in, so that estimates which differ still do."""
    first, last, spare = high - reach, low + reach, SPARE * reach
    margin = min(spare, (last - first) / 2)
    inner = [first + margin, last - margin]
    return float(np.interp(estimate, [first - spare, *inner, last + spare], [first, *inner, last]))


def _roundest_between(low: int, high: int) -> int:
    """In the middle half. Later rounds, and other tolerances, then meet the same points again."""
    quarter = max((high - low) // 4, 1)
    first, last = low + quarter, high - quarter
    unit = 1 << max(((first - 1) ^ last).bit_length() - 1, 0)
    return last - last % unit


def _next_place(
    seen: dict[int, int], sure: dict[int, int], steps: Steps, final: bool
) -> int | None:
    """None if more points are of no use at this cap."""
    if outer := first_bracket(sure):
        seen = {place: sign for place, sign in seen.items() if outer[0] <= place <= outer[1]}
    elif unseen := [end for end in (0, steps.last) if end not in seen]:
        return unseen[0]
    sided = sorted(place for place, sign in seen.items() if sign)
    if found := first_bracket(seen):
        low, high = map(int, found)
        if high - low <= steps.goal:
            return None
    elif not sided or (seen[0] and seen[steps.last]):
        return None
    else:  # the crossing may lie beyond an undecided end
        low, high = (sided[-1], steps.last + 1) if seen[0] else (-1, sided[0])
    undecided = sorted(place for place in seen if low < place < high)
    if not undecided:
        return _roundest_between(low, high)
    gaps = (low, undecided[0]), (undecided[-1], high)
    low, high = max(gaps, key=lambda gap: gap[1] - gap[0])
    span = undecided[-1] - undecided[0]
    hopeless = span >= steps.goal and (not final or 4 * (high - low) <= span)
    return (
        None if hopeless or high - low < max(2, steps.goal // 4) else _roundest_between(low, high)
    )


def _sure(sides: Mapping[int, Side]) -> dict[int, int]:
    return {place: side.sign for place, side in sides.items() if side.sure}


def _place_to_centre(sides: Mapping[int, Side], reach: int) -> int | None:
    """To take the place of an end that is out of the estimate's reach, if one is."""
    found = first_bracket(_sure(sides))
    assert found
    centre = round(interpolated({x: side.distance for x, side in sides.items()}, *found))
    if found[1] - centre > (1 + SPARE) * reach:
        return _roundest_between(centre + reach // 2, centre + reach)
    if centre - found[0] > (1 + SPARE) * reach:
        return _roundest_between(centre - reach, centre - reach // 2)
    return None


def _centring(sides: dict[int, Side], reach: int, caps: list[int]) -> Visits:
    for cap in caps:
        tried = set()
        while (place := _place_to_centre(sides, reach)) is not None and place not in tried:
            tried.add(place)
            sides[place] = yield place, cap


def bisection(steps: Steps, caps: list[int]) -> Visits:
    """Yields each place to visit with its cap, and is sent the side that was found there."""
    sides: dict[int, Side] = {}
    for number, cap in enumerate(caps):
        seen = _sure(sides)
        while (place := _next_place(seen, _sure(sides), steps, cap == caps[-1])) is not None:
            sides[place] = yield place, cap
            seen[place] = sides[place].sign
        if not (found := first_bracket(sure := _sure(sides))):
            if {0, steps.last} <= sure.keys():
                return
        elif found[1] - found[0] <= steps.goal:
            if steps.centred:
                yield from _centring(sides, steps.goal // 2, caps[number:][:_CAPS_TO_CENTRE])
            return
