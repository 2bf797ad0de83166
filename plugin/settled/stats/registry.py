"""Which statistics there are, and which of them a model has."""

from functools import lru_cache
from typing import Any

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.contrasts import CONTRASTS
from settled.stats.covariances import COVARIANCES
from settled.stats.doubts.statistic import DOUBTS
from settled.stats.failures import FAILURES
from settled.stats.histograms.statistic import HISTOGRAMS
from settled.stats.moments import MOMENTS
from settled.stats.replicates.statistic import CHAINS, SOBOL
from settled.stats.state import State
from settled.stats.statistic import Statistic, Sums
from settled.stats.tails.statistic import TAILS
from settled.stats.tallies import COARSE_WEIGHTS, TALLIES

Statistics = tuple[Statistic[Any], ...]

# They enter the digest in this order, so a new one goes last.
BUILT_IN: Statistics = (
    MOMENTS,
    COVARIANCES,
    CONTRASTS,
    HISTOGRAMS,
    TALLIES,
    COARSE_WEIGHTS,
    TAILS,
    SOBOL,
    CHAINS,
    DOUBTS,
    FAILURES,
)


def statistics_of(declaration: Declaration) -> Statistics:
    return tuple(each for each in BUILT_IN if each.applies_to(declaration))


@lru_cache(maxsize=256)
def _in_summary(shape: Shape) -> Statistics:
    return tuple(each for each in statistics_of(shape.declaration) if each.in_summary)


def read_sums(shape: Shape, state: State) -> Sums:
    """All that the summary's rows are made from. It reads no large array."""
    return Sums.read(_in_summary(shape), shape, state)
