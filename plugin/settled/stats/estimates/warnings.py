"""Reasons to distrust a row."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.stats.estimates.interval import (
    FEWEST_NONZERO,
    SURE_SIGMAS,
    Estimate,
    Targets,
    estimate_component,
    underflows,
)
from settled.stats.estimates.replicate_warnings import first_unmixed, mixing_remedy
from settled.stats.estimates.trust import HEAVY_TAIL, RARE_BRANCH, few_carry_variance
from settled.stats.moments import Moments
from settled.stats.row_warning import RowWarning

_WIDE_RANGE = 2


class Shortfall(NamedTuple):
    """How far a capped chunk is from its target, and which row holds it back."""

    size: float
    row: int
    text: str

    @property
    def warning(self) -> RowWarning:
        return RowWarning("cap reached", self.text)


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


def has_heavy_tail(moments: Moments) -> bool:
    m2, _, m4 = moments.central
    farthest = max(moments.highest[0] - moments.mean, moments.mean - moments.lowest[0])
    return few_carry_variance(moments.count, m2, m4, farthest)


def _output_warning(estimate: Estimate, moments: Moments, z: float) -> RowWarning | None:
    if (n := moments.count) == 1:
        return RowWarning("few samples", "one sample gives no interval")
    remedy = f"to get an interval, {range_remedy(estimate.name)}"
    remedy = "the interval is a bound" if estimate.bounds else remedy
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
    elif has_heavy_tail(moments):
        return HEAVY_TAIL
    return None


def _derived_warnings(estimate: Estimate, z: float) -> Iterator[RowWarning]:
    inherited = [
        RowWarning(found.kind, f"in its input `{own.name}`, {found.text}")
        for own in estimate.inputs
        for found in distribution_warnings(own, z)
    ]
    withheld = math.isnan(estimate.half_width)
    if not math.isfinite(estimate.mean):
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


def _warns(kind: str, estimate: Estimate, z: float) -> bool:
    return any(found.kind == kind for found in distribution_warnings(estimate, z))


def _without_hits(estimate: Estimate) -> str:
    """Names the output that has only been zero, if that is why this mean is zero."""
    if estimate.moments:
        return "" if estimate.moments.nonzero else "it"
    unseen = (own for own in estimate.inputs if own.moments and not own.moments.nonzero)
    return "" if estimate.mean else next((f"`{own.label}`" for own in unseen), "")


def samples_advice(declaration: Declaration, samples: int, growth: float) -> str:
    if not declaration.replicates:
        return f"needs about {samples * (growth - 1):.2g} more samples a seed"
    # A cap is rounded down to a power of two, so two digits must not fall short of that.
    cap = 1.05 * samples * np.exp2(np.ceil(np.log2(growth)))
    # The growth is that of a square root law, which Sobol points usually beat.
    about = "at most about" if declaration.sampler == "sobol" else "about"
    return f"needs a `max_samples` of {about} {cap:.2g}"


def tolerance_shortfall(
    estimates: Sequence[Estimate],
    targets: Targets,
    z: float,
    unjudged: str,
    needs: Callable[[float], str],
) -> Shortfall:
    """`unjudged` names a least count above the cap. needs() words a factor on the samples."""
    excesses = {
        row: e.excess(*targets[e.name]) for row, e in enumerate(estimates) if e.name in targets
    }
    if not excesses:
        return Shortfall(0, 0, "a merged chunk stopped short of its own sweep's target")
    row = max(excesses, key=excesses.__getitem__)
    estimate, excess = estimates[row], excesses[row]
    if (
        estimate.tail_warnings
        and estimate.tail_warnings[0].kind != "constant"
        and math.isinf(excess)
    ):
        need = "has too few samples in its tail to tell how many it needs"
    elif math.isnan(estimate.half_width):
        need = "has no interval to judge; put that right, or leave it out of `stop.outputs`"
    elif (unseen := _without_hits(estimate)) and not targets[estimate.name][1]:
        need = (
            f"cannot meet an `rtol` before {unseen} has a hit; raise `stop.max_samples`, or make "
            "hits commoner by importance sampling. `stop.atol` would end it with only a bound"
        )
    elif estimate.mean == 0 and not targets[estimate.name][1]:
        need = "has a mean of zero, which no `rtol` can meet; add `stop.atol`"
    elif _warns(RARE_BRANCH, estimate, z):
        need = "has too few samples for its rare branch; raise `max_samples`"
    elif _warns("not mixed", estimate, z):
        need = f"has not mixed; {mixing_remedy(estimate.name)}"
    elif stuck := first_unmixed(estimates):
        need = f"cannot be trusted while `{stuck.label}` has not mixed"
    elif math.isinf(excess):
        need = "has shown too little to tell how many samples it needs"
    elif excess <= 1 and unjudged:
        need = f"was not judged, because max_samples is below {unjudged}"
    elif excess <= 1:
        need = "is precise enough, but a test of mixing left a doubt; longer chains would settle it"
    else:
        need = needs(estimate.growth_to(estimate.half_width / excess, z))
        low, high = estimate.interval
        if low <= 0 <= high and not targets[estimate.name][1]:
            need += ", and if its mean is zero no `rtol` can be met; add `stop.atol`"
    return Shortfall(excess, row, f"`{estimate.label}` {need}")


def count_shortfall(found: int, wanted: int, samples: int, what: str, row: int = 0) -> Shortfall:
    missing = wanted - found
    need = f"; about {missing * samples / found:.2g} more samples are needed" if found else ""
    return Shortfall(missing, row, f"{found} of {wanted} {what}{need}")
