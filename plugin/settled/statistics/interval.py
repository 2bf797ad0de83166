"""Confidence intervals. interval.hpp has the same formulas, for the device's stop rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from settled.modelling.expression import Expression
from settled.statistics.moments import Moments, Sums

Targets = dict[str, tuple[float, float]]  # rtol and atol, by output or derived quantity

FEWEST_NONZERO = 16
LEAST_SPREAD = 1e-70  # fourth powers underflow below this


@dataclass(slots=True)
class Estimate:
    name: str
    index: int | None
    mean: float
    stderr: float
    half_width: float  # NaN where there is no interval
    std: float
    trusted: bool  # enough has been seen for the half-width to mean something
    bounds: tuple[float, float] | None = None
    moments: Moments | None = None  # a derived quantity has none

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.bounds or (-math.inf, math.inf)
        # Rounded outwards: a half-width below the mean's last digit must not vanish.
        return (
            max(math.nextafter(self.mean - self.half_width, -math.inf), low),
            min(math.nextafter(self.mean + self.half_width, math.inf), high),
        )

    def excess(self, rtol: float, atol: float) -> float:
        """Half-width over tolerance; infinite while that cannot be judged."""
        tolerance = max(atol, rtol * abs(self.mean))
        usable = self.trusted and tolerance > 0 and math.isfinite(self.half_width)
        return self.half_width / tolerance if usable else math.inf


def underflows(moments: Moments) -> bool:
    return 0 < moments.highest[0] - moments.lowest[0] < LEAST_SPREAD


def estimate_component(
    name: str, index: int | None, moments: Moments, bounds: tuple[float, float] | None, z: float
) -> Estimate:
    """Wilson's interval, with the range (or a stand-in for it) as the size of an unseen jump."""
    n, (m2, _, m4) = moments.count, moments.central
    measurable = n > 1 and not underflows(moments) and (bounds is not None or m2 > 0)
    stderr = half_width = math.nan
    if measurable:
        guard = z * z * (bounds[1] - bounds[0] if bounds else math.sqrt(m4 / m2)) / (2 * n)
        stderr = math.sqrt(m2 / (n * (n - 1)))
        half_width = guard + math.hypot(guard, z * stderr)
    trusted = measurable and (bounds is not None or moments.nonzero >= FEWEST_NONZERO)
    return Estimate(
        name, index, moments.mean, stderr, half_width, moments.std, trusted, bounds, moments
    )


def estimate_derived(
    name: str,
    expression: Expression,
    inputs: Mapping[int, Estimate],
    sums: Sums,
    params: Mapping[str, Any],
    z: float,
) -> Estimate:
    """The delta method, plus each input's guard against unseen jumps."""
    values = {**params, **{own.name: own.mean for own in inputs.values()}}
    slopes = {number: expression.evaluate(values, own.name)[1] for number, own in inputs.items()}
    spread = sum(slopes[a] * sums.central_product(a, b) * slopes[b] for a in inputs for b in inputs)
    std = math.sqrt(max(spread, 0.0) / (sums.count - 1)) if sums.count > 1 else math.nan
    stderr = std / math.sqrt(sums.count)
    guards = sum(
        abs(slopes[number]) * (own.half_width - z * own.stderr) for number, own in inputs.items()
    )
    half_width = z * stderr + guards or math.nan
    trusted = all(own.trusted for own in inputs.values())
    return Estimate(name, None, expression.evaluate(values)[0], stderr, half_width, std, trusted)
