"""What rows must say when their samples are not independent."""

import math
from collections.abc import Iterable, Iterator

from settled.stats.estimates.interval import Estimate
from settled.stats.replicates.scatter import Noise
from settled.stats.replicates.statistic import CHAINS
from settled.stats.row_warning import RowWarning
from settled.stats.statistic import Sums

_FLOAT32_BIAS = 2.0**-21  # a few roundings, all in one direction


def unmixed_warnings(doubt: str) -> Iterator[RowWarning]:
    if doubt:
        yield RowWarning("not mixed", f"{doubt}; do not trust the interval")


def mixing_remedy(name: str) -> str:
    return f"try longer chains or better moves, or take `{name}` out if it can never settle"


def first_unmixed(estimates: Iterable[Estimate]) -> Estimate | None:
    """An output that varies and has not mixed puts all the others in doubt."""
    return next((e for e in estimates if e.noise and e.noise.unmixed and e.std > 0), None)


def replicate_warnings(estimate: Estimate, type: str) -> Iterator[RowWarning]:
    assert estimate.noise
    yield from unmixed_warnings(estimate.noise.unmixed)
    if type == "float32" and estimate.half_width < _FLOAT32_BIAS * abs(estimate.mean):
        text = (
            "the interval is as narrow as the rounding of a float32, which it does not include; "
            "compute in float64"
        )
        yield RowWarning("rounding", text)


def widening(noise: Noise | None) -> float:
    """Of the intervals that are read from an output's bins, which no replicate has to itself."""
    return math.sqrt(noise.jumps) if noise else 1


def binned_warnings(sums: Sums, noise: Noise | None) -> tuple[RowWarning, ...]:
    if not noise:
        return ()
    if not sums.get(CHAINS):
        text = "the interval is that of independent samples; Sobol points are usually closer"
        return (RowWarning("conservative", text),)
    text = "the interval is that of independent samples, widened for the chains' autocorrelation"
    return *unmixed_warnings(noise.unmixed), RowWarning("approximate", text)
