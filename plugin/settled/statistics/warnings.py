"""Reasons to distrust a row. Each warning begins with its kind and a colon."""

import math
from collections.abc import Iterator, Sequence

from settled.plan.stop_rule import Targets
from settled.statistics.interval import FEWEST_NONZERO, Estimate, underflows

_HEAVY_TAIL = 0.02
_DISAGREEMENT_SIGMAS = 4.75  # one false alarm in a million rows


def distribution_warnings(estimate: Estimate) -> Iterator[str]:
    moments = estimate.moments
    if moments is None:
        if not math.isfinite(estimate.mean):
            yield "undefined: the expression has no value at these means"
        elif not estimate.trusted:
            yield "few events: an input has too few non-zero samples for a reliable interval"
        return
    m2, _, m4 = moments.central
    remedy = "the interval is a bound" if estimate.bounds else "declare a `range` to get a bound"
    if moments.nonzero == 0:
        yield f"no events: every sample is zero; {remedy}"
    elif moments.lowest[0] == moments.highest[0]:
        yield f"constant: every sample has the same value; {remedy}"
    elif underflows(moments):
        yield (
            "underflow: the values differ by less than 1e-70, so there is no interval; rescale the "
            "output"
        )
    elif moments.nonzero < FEWEST_NONZERO:
        yield f"few events: all but {moments.nonzero} of the samples are zero"
    elif not estimate.bounds and m2 > 0 and m4 / m2 / m2 - 1 / moments.count > _HEAVY_TAIL:
        yield "heavy tail: a few samples carry the variance, so the interval may be too narrow"


def disagreement_warnings(pooled: Estimate, seeds: Sequence[Estimate], z: float) -> Iterator[str]:
    usable = [seed for seed in seeds if seed.trusted and seed.half_width > 0]
    if (freedom := len(usable) - 1) < 1:
        return
    distances = [(seed.mean - pooled.mean) / seed.half_width * z for seed in usable]
    chi_square = sum(distance * distance for distance in distances)
    # Wilson and Hilferty: the cube root of a chi-square is nearly normal.
    variance = 2 / (9 * freedom)
    if (math.cbrt(chi_square / freedom) - 1 + variance) / math.sqrt(
        variance
    ) > _DISAGREEMENT_SIGMAS:
        yield (
            f"seeds disagree: they scatter {math.sqrt(chi_square / freedom):.1f} times as far as "
            "their errors allow"
        )


def cap_warning(
    estimates: Sequence[Estimate], samples: int, targets: Targets
) -> tuple[int, float, str]:
    """For a capped chunk: the row that held it back, its excess and the warning."""
    excess, negated_row = max(
        (e.excess(*targets[e.name]), -row) for row, e in enumerate(estimates) if e.name in targets
    )
    estimate = estimates[-negated_row]
    name = estimate.name if estimate.index is None else f"{estimate.name}[{estimate.index}]"
    if math.isinf(excess):
        need = "has shown too little to tell how many samples it needs"
    elif excess <= 1:
        need = "was not judged, because max_samples is below min_samples"
    else:
        need = f"needs about {samples * (excess * excess - 1):.2g} more samples a seed"
    return -negated_row, excess, f"cap reached: `{name}` {need}"
