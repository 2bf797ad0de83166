"""The path of `solve`, on a straight line with no noise but the stated error."""

import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from settled.studies.solve.bisection import (
    SPARE,
    Side,
    Steps,
    bisection,
    first_bracket,
    interpolated,
    within_reach,
)

CAPS = [4**power for power in range(14)]


def follow(steps, crossing, sign, error, blind=lambda place: False):
    """The sure sides, and the sum of the caps at which points stayed undecided."""
    search, sure, wasted, side = bisection(steps, CAPS), {}, 0, None
    for _ in range(1000):
        try:
            place, cap = search.send(side)
        except StopIteration:
            return sure, wasted
        assert 0 <= place <= steps.last
        side = Side(sign if place > crossing else -sign, not blind(place))
        if side.sure and abs(place - crossing) <= error / math.sqrt(cap):
            side, wasted = Side(0, False), wasted + cap
        sure |= {place: side.sign} if side.sure else {}
    raise AssertionError("it does not end")


@given(st.floats(0.01, 0.99), st.sampled_from([-1, 1]), st.integers(8, 10**7), st.floats(0.1, 300))
def test_the_bracket_closes_on_the_crossing_at_a_bounded_cost(share, sign, goal, error):
    steps = Steps(1 << 30, goal)
    sure, wasted = follow(steps, crossing := share * steps.last, sign, error * goal)
    low, high = first_bracket(sure)
    assert low < crossing < high <= low + goal
    assert wasted <= 100 * max(error, 1) ** 2 * 4


@given(st.integers(0, 199), st.floats(0.1, 0.9), st.floats(0.1, 100))
def test_an_integer_ends_between_neighbours(below, fraction, error):
    sure, _ = follow(Steps(200, 1), below + fraction, 1, error)
    assert first_bracket(sure) == (below, below + 1)


def test_a_tie_ends_at_the_last_cap_with_its_neighbours_known():
    assert first_bracket(follow(Steps(200, 1), 77, 1, 50)[0]) == (76, 78)


def test_stretches_without_an_interval_are_passed_by_their_means():
    def blind(place):
        return not 400 < place < 450

    sure, wasted = follow(Steps(1000, 1), 420.5, 1, 0.1, blind)
    assert (first_bracket(sure), wasted) == ((420, 421), 0)


def test_no_crossing_costs_the_two_ends():
    assert follow(Steps(1000, 1), 2000, 1, 1) == ({0: -1, 1000: -1}, 0)


@given(st.floats(0.01, 0.99), st.integers(64, 10**7), st.floats(0.01, 100), st.booleans())
def test_the_ends_come_within_reach_of_the_estimate(share, goal, lopsided, jumps):
    """Whether the curve has a corner or a jump at the crossing."""
    steps, distances, side = Steps(1 << 30, goal, centred=True), {}, None
    search, crossing = bisection(steps, CAPS), int(share * steps.last) + 0.5
    with suppress(StopIteration):
        while len(distances) < 100:
            place, _ = search.send(side)
            sign = 1 if place > crossing else -1
            distances[place] = (sign if jumps else place - crossing) * lopsided**sign
            side = Side(sign, True, distances[place])
    low, high = first_bracket({place: distance > 0 or -1 for place, distance in distances.items()})
    assert low < crossing < high
    reach = (1 + SPARE) * goal / 2 + 1
    assert high - reach <= interpolated(distances, low, high) <= low + reach
    assert len(distances) <= 2 + math.log2(steps.last / goal) + 8


@given(st.floats(1.01, 1.99))
def test_an_estimate_is_brought_within_reach_and_still_moves(width):
    estimates = np.linspace(max(width - 1 - SPARE, 0), min(1 + SPARE, width), 50)
    moved = np.array([within_reach(each, 0, width, 1) for each in estimates])
    assert width - 1 <= moved[0] < moved[-1] <= 1
    assert (np.diff(moved) > 0).all()
    assert moved == pytest.approx(estimates, abs=1.001 * SPARE)
