"""Why a chunk reached its cap, and what it would take to reach its target."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.stats.estimates.interval import Estimate, Targets
from settled.stats.estimates.replicate_warnings import first_unmixed, mixing_remedy
from settled.stats.estimates.trust import RARE_BRANCH
from settled.stats.estimates.warnings import distribution_warnings
from settled.stats.row_warning import RowWarning


class Shortfall(NamedTuple):
    """How far a capped chunk is from its target, and which row holds it back."""

    size: float
    row: int
    text: str

    @property
    def warning(self) -> RowWarning:
        return RowWarning("cap reached", self.text)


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
    elif estimate.moments and estimate.moments.count < 2:
        need = "has too few values to tell how many samples it needs"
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
