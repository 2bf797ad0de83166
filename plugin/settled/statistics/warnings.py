"""Reasons to distrust a row."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from settled.statistics.interval import FEWEST_NONZERO, Estimate, Targets, underflows

_HEAVY_TAIL = 0.02
_DISAGREEMENT_SIGMAS = 4.75  # one false alarm in a million rows


class RowWarning(NamedTuple):
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


class Shortfall(NamedTuple):
    """How far a capped chunk is from its target, and which row holds it back."""

    size: float
    row: int
    text: str

    @property
    def warning(self) -> RowWarning:
        return RowWarning("cap reached", self.text)


def distribution_warnings(estimate: Estimate) -> Iterator[RowWarning]:
    moments = estimate.moments
    if moments is None:
        if not math.isfinite(estimate.mean):
            yield RowWarning("undefined", "the expression has no value at these means")
        elif not estimate.trusted:
            yield RowWarning(
                "few events", "an input has too few non-zero samples for a reliable interval"
            )
        return
    m2, _, m4 = moments.central
    remedy = "the interval is a bound" if estimate.bounds else "declare a `range` to get a bound"
    if moments.nonzero == 0:
        yield RowWarning("no events", f"every sample is zero; {remedy}")
    elif moments.lowest[0] == moments.highest[0]:
        yield RowWarning("constant", f"every sample has the same value; {remedy}")
    elif underflows(moments):
        text = "the values differ by less than 1e-70, so there is no interval; rescale the output"
        yield RowWarning("underflow", text)
    elif moments.nonzero < FEWEST_NONZERO:
        yield RowWarning("few events", f"all but {moments.nonzero} of the samples are zero")
    elif not estimate.bounds and m2 > 0 and m4 / m2 / m2 - 1 / moments.count > _HEAVY_TAIL:
        text = "a few samples carry the variance, so the interval may be too narrow"
        yield RowWarning("heavy tail", text)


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
    if (math.cbrt(ratio) - 1 + variance) / math.sqrt(variance) > _DISAGREEMENT_SIGMAS:
        text = f"they scatter {math.sqrt(ratio):.1f} times as far as their errors allow"
        yield RowWarning("seeds disagree", text)


def tolerance_shortfall(estimates: Sequence[Estimate], samples: int, targets: Targets) -> Shortfall:
    excesses = {
        row: e.excess(*targets[e.name]) for row, e in enumerate(estimates) if e.name in targets
    }
    if not excesses:
        return Shortfall(0, 0, "a merged chunk stopped short of its own sweep's target")
    row = max(excesses, key=excesses.__getitem__)
    estimate, excess = estimates[row], excesses[row]
    name = estimate.name if estimate.index is None else f"{estimate.name}[{estimate.index}]"
    if math.isinf(excess):
        need = "has shown too little to tell how many samples it needs"
    elif excess <= 1:
        need = "was not judged, because max_samples is below min_samples"
    else:
        need = f"needs about {samples * (excess * excess - 1):.2g} more samples a seed"
    return Shortfall(excess, row, f"`{name}` {need}")


def event_shortfall(found: int, wanted: int, samples: int) -> Shortfall:
    missing = wanted - found
    need = f"; about {missing * samples / found:.2g} more samples are needed" if found else ""
    return Shortfall(missing, 0, f"{found} of {wanted} events{need}")
