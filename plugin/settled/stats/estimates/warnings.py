"""Reasons to distrust a row."""

import math
from collections.abc import Iterator, Sequence

from settled.stats.estimates.interval import (
    FEWEST_NONZERO,
    SURE_SIGMAS,
    Estimate,
    estimate_component,
    underflows,
)
from settled.stats.estimates.trust import HEAVY_TAIL, NO_VALUES, few_carry_variance
from settled.stats.moments import Moments
from settled.stats.row_warning import RowWarning

_WIDE_RANGE = 2
_CLEARLY = 3  # half-widths
_ROUNDING = 1e-6


def range_remedy(name: str) -> str:
    return f"give its bounds in the config, as in `outputs: {{{name}: {{range: [LOW, HIGH]}}}}`"


def distribution_warnings(estimate: Estimate, z: float) -> Iterator[RowWarning]:
    if estimate.tail_warnings is not None:
        yield from estimate.tail_warnings
    elif estimate.moments is None:
        yield from _derived_warnings(estimate, z)
    elif found := _output_warning(estimate, estimate.moments, z):
        yield found
    yield from estimate.remarks


def _has_heavy_tail(moments: Moments) -> bool:
    m2, _, m4 = moments.central
    farthest = max(moments.highest[0] - moments.mean, moments.mean - moments.lowest[0])
    return few_carry_variance(moments.count, m2, m4, farthest)


def _output_warning(estimate: Estimate, moments: Moments, z: float) -> RowWarning | None:
    if not (n := moments.count):
        return NO_VALUES
    if n == 1:
        return RowWarning("few samples", "one sample gives no interval")
    remedy = f"to get an interval, {range_remedy(estimate.name)}"
    remedy = "the interval is a bound" if estimate.bounds else remedy
    if estimate.guesses_bounds:
        remedy = f"the interval holds if it is 0 or 1; otherwise {range_remedy(estimate.name)}"
    if moments.nonzero == 0:
        return RowWarning("no events", f"every sample is zero; {remedy}")
    if moments.lowest[0] == moments.highest[0]:
        return RowWarning("constant", f"every sample has the same value; {remedy}")
    if underflows(moments):
        text = "the values differ by less than 1e-70, so there is no interval; rescale the output"
        return RowWarning("underflow", text)
    if n < FEWEST_NONZERO:
        return RowWarning("few samples", f"{n} samples say little about the variance")
    if moments.nonzero < FEWEST_NONZERO:
        return RowWarning("few events", f"all but {moments.nonzero} of the samples are zero")
    if estimate.bounds:
        free = estimate_component(estimate.name, None, moments, None, z, estimate.noise).half_width
        if estimate.half_width > _WIDE_RANGE * free:
            low, high = estimate.bounds
            text = (
                f"the `range` of {low:g} to {high:g} makes the interval "
                f"{estimate.half_width / free:,.0f} times as wide as the samples' own scatter "
                "would; narrow it if the model allows"
            )
            return RowWarning("wide range", text)
    elif _has_heavy_tail(moments) and not moments.is_indicator:
        return HEAVY_TAIL
    return None


def _derived_warnings(estimate: Estimate, z: float) -> Iterator[RowWarning]:
    inherited = [
        RowWarning(found.kind, f"in its input `{own.name}`, {found.text}")
        for own in estimate.inputs
        for found in distribution_warnings(own, z)
    ]
    withheld = math.isnan(estimate.half_width)
    if any(found.kind == NO_VALUES.kind for found in inherited):
        inherited = [found for found in inherited if found.kind == NO_VALUES.kind]
    elif not math.isfinite(estimate.mean):
        yield RowWarning("undefined", "the expression has no value at these means")
    elif estimate.bends and withheld:
        yield RowWarning(
            "no interval",
            "no bound was found on the expression within its inputs' intervals, as when a "
            "denominator may be zero; more samples help unless that is truly zero",
        )
    elif estimate.bends:
        yield RowWarning(
            "nonlinear",
            "the expression bends within its inputs' intervals, so the interval is widened; "
            "read that, and not `stderr`",
        )
    elif withheld and not any(math.isnan(own.half_width) for own in estimate.inputs):
        yield RowWarning("no interval", "the expression's slope at these means is 0 or infinite")
    yield from inherited


def weight_warnings(weight: Estimate) -> list[RowWarning]:
    """Weighted quantiles are not normalised, so they are wrong unless the weights average 1."""
    assert weight.moments
    constant = weight.moments.lowest[0] == weight.moments.highest[0]
    # A deep tail's sampler seldom draws its largest weights, and their mean then falls short.
    # When it does draw one, the interval grows faster than the mean.
    heavy = _has_heavy_tail(weight.moments)
    margin = _ROUNDING + (0 if constant else weight.half_width * (1 if heavy else _CLEARLY))
    if (heavy and weight.mean < 1) or not abs(weight.mean - 1) > margin:
        return []
    text = (
        f"`{weight.name}` averages {weight.mean:.3g}, and a weighted quantile takes it to average "
        "1; unless the samples leave out the law's other end on purpose, it lacks a constant factor"
    )
    return [RowWarning("unnormalised weights", text)]


def disagreement_warnings(
    pooled: Estimate, seeds: Sequence[Estimate], z: float
) -> Iterator[RowWarning]:
    usable = [seed for seed in seeds if seed.trusted and seed.half_width > 0]
    if (freedom := len(usable) - 1) < 1:
        return
    distances = [(seed.mean - pooled.mean) / seed.half_width * z for seed in usable]
    ratio = sum(distance * distance for distance in distances) / freedom
    # Wilson and Hilferty: the cube root of a chi-square is nearly normal.
    variance = 2 / (9 * freedom)
    if (math.cbrt(ratio) - 1 + variance) / math.sqrt(variance) > SURE_SIGMAS:
        text = f"they scatter {math.sqrt(ratio):.1f} times as far as their errors allow"
        yield RowWarning("seeds disagree", text)
