"""Quantiles and tail means, from fine bins. tail_readings.hpp has the same formulas."""

import math
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.expression import Tail
from settled.spec.declaration.tail_bins import TailTable
from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.trust import HEAVY_TAIL, NO_VALUES, few_carry_variance
from settled.stats.moments import Moments
from settled.stats.row_warning import RowWarning
from settled.stats.tails.counts import TailCounts

_FEWEST, _FEWEST_WEIGHTED, _FEWEST_IN_EXCESS = 16, 100, 50

# Added to z^2 where one bin holds more than the margin. There the interval shrinks in a jump, and
# a stop rule that looks at every rung would wait for a lucky one.
_REPEATED_LOOKS = 5.5


class _Crossing(NamedTuple):
    at: int
    share: float  # of that bin's mass
    found: bool


class _Excess(NamedTuple):
    """Sums of y and its powers, where y is a sample's weight times its distance above a level."""

    first: float
    second: float
    fourth: float
    blur: float  # bounds the error of `first` from the bins' widths
    samples: float  # above the level
    farthest: float  # the largest y


def _guarded(jump: float, central_square: float, z: float) -> float:
    """Wilson's half-width, for a sum."""
    guard = z * z * jump / 2
    return guard + math.sqrt(guard * guard + z * z * max(central_square, 0))


def is_from_top(tail: Tail, level: float) -> bool:
    return tail.is_mean or level > 0.5


class TailView:
    """The occupied bins, from one end inwards. Weights are not normalised: they average 1."""

    def __init__(self, table: TailTable, counts: TailCounts, moments: Moments, top: bool) -> None:
        table = counts.as_read(table)
        self._whole, order = table.is_read_whole, slice(None, None, -1 if top else 1)
        edges = np.clip(table.edges(counts.slots), moments.lowest[0], moments.highest[0])
        self.outer, self.inner = edges[order, order]
        self.weights, self.squares = (each[order] for each in counts.masses())
        self.reached = np.cumsum(self.weights)

    def cross(self, wanted: float) -> _Crossing:
        at = int(np.searchsorted(self.reached, wanted))
        if at == len(self.reached):
            return _Crossing(at - 1, 1.0, False)
        before = self.reached[at - 1] if at else 0.0
        return _Crossing(at, float((wanted - before) / self.weights[at]), True)

    def value(self, end: _Crossing) -> float:
        value = float(self.outer[end.at] + end.share * (self.inner[end.at] - self.outer[end.at]))
        return float(math.floor(value + 0.5)) if self._whole else value

    def square_up_to(self, end: _Crossing) -> float:
        return float(self.squares[: end.at].sum() + end.share * self.squares[end.at])

    def excess_above(self, end: _Crossing) -> _Excess:
        level, share = self.value(end), np.append(np.ones(end.at), end.share)
        weights, squares = (each[: end.at + 1] for each in (self.weights, self.squares))
        typical, weights, squares = squares / weights, weights * share, squares * share
        high, low = self.outer[: end.at + 1], np.append(self.inner[: end.at], level)
        distance = (high + low) / 2 - level
        second = squares * distance**2
        blur = (weights * (high - low)).sum() / 2 + weights[-1] * (level - self.inner[end.at])
        terms = (weights * distance, second, second * (typical * distance) ** 2, blur)
        farthest = float((typical * distance).max())
        return _Excess._make(
            [*(float(each.sum()) for each in (*terms, weights / typical)), farthest]
        )


class TailReader:
    def __init__(
        self, tail: Tail, level: float, table: TailTable, counts: TailCounts, moments: Moments
    ) -> None:
        self._tail, self._table, self._n = tail, counts.as_read(table), moments.count
        self._std = moments.std
        from_top = is_from_top(tail, level)
        self._view = TailView(table, counts, moments, from_top)
        self._wanted = self._n * (1 - level if from_top else level)

    def estimate(self, z: float) -> Estimate:
        view, wanted = self._view, self._wanted
        if not self._n:
            return self._without_interval(math.nan, NO_VALUES)
        if not (len(view.weights) and (end := view.cross(wanted)).found):
            text = (
                "the weights sum to less than this tail's share; draw more where the weights are "
                "large, and check that they average 1"
            )
            return self._without_interval(math.nan, RowWarning("poor weights", text))
        square = view.square_up_to(end)
        central = square - wanted * wanted / self._n
        margin = _guarded(square / wanted, central, z)
        if view.weights[end.at] > margin:
            margin = _guarded(square / wanted, central, math.sqrt(z * z + _REPEATED_LOOKS))
        value = view.value(end)
        if self._tail.is_mean:
            value += view.excess_above(end).first / wanted
        effective = wanted * wanted / square
        if effective < (_FEWEST_WEIGHTED if self._tail.weight else _FEWEST) or margin >= wanted:
            return self._too_few(value, effective)
        inner = view.cross(wanted + margin)
        if self._tail.is_mean:
            return self._tail_mean(value, end, inner, z)
        if not inner.found:
            return self._too_few(value, effective)
        # Woodruff's interval: the values at which the tail's weight is a margin less or more.
        low, high = sorted((view.outer[view.cross(wanted - margin).at], view.inner[inner.at]))
        return self._with_interval(value, max(value - low, high - value), z, (low, high))

    def _tail_mean(self, value: float, end: _Crossing, inner: _Crossing, z: float) -> Estimate:
        """It is the quantile plus the mean excess over the tail's share (Rockafellar and Uryasev).

        The quantile's own error then cancels. The excess varies most if the quantile is at the
        low end of its interval, so its variance is taken there.
        """
        wide, bounds = self._view.excess_above(inner), self._table.output.bounds
        warnings = []
        if bounds and not self._tail.weight:
            jump = max(bounds[1] - self._view.value(inner), 0)
        elif not wide.second:
            text = (
                "every sample of the tail has the same value; to get an interval, give "
                f"`{self._tail.output}` a `range`"
            )
            return self._without_interval(value, RowWarning("constant", text))
        elif (effective := wide.first**2 / wide.second) < _FEWEST_IN_EXCESS:
            return self._too_few(value, effective)
        else:
            jump = math.sqrt(wide.fourth / wide.second)
            if few_carry_variance(wide.samples, wide.second, wide.fourth, wide.farthest):
                warnings = [HEAVY_TAIL]
        spread = _guarded(jump, wide.second - wide.first**2 / self._n, z)
        half_width = (spread + self._view.excess_above(end).blur) / self._wanted
        return self._with_interval(value, half_width, z, None, *warnings)

    def _with_interval(
        self,
        value: float,
        half_width: float,
        z: float,
        ends: tuple[float, float] | None,
        *warnings: RowWarning,
    ) -> Estimate:
        if self._table.width_at(value) > max(self._std / 10, half_width / 2):
            warnings += (RowWarning("coarse bins", coarse_bins_remedy(self._tail.output)),)
        ends = ends and (float(ends[0]), float(ends[1]))
        name, width = self._tail.name, float(half_width)
        return Estimate(
            name, None, value, width / z, width, math.nan, True, ends, tail_warnings=warnings
        )

    def _without_interval(self, value: float, warning: RowWarning) -> Estimate:
        name, none = self._tail.name, math.nan
        return Estimate(name, None, value, none, none, none, False, tail_warnings=(warning,))

    def _too_few(self, value: float, effective: float) -> Estimate:
        kind = "poor weights" if self._tail.weight else "few samples"
        text = (
            f"its tail has an effective sample size of {effective:.2g}, too few for an interval; "
            "draw more samples" + ", or draw them where the tail is" * bool(self._tail.weight)
        )
        return self._without_interval(value, RowWarning(kind, text))


def coarse_bins_remedy(output: str) -> str:
    return (
        f"the fine bins of `{output}` are too wide here; give it a `histogram` whose `min` and "
        "`max` lie close around its values"
    )
