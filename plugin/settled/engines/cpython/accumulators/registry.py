"""Which accumulator serves each statistic."""

from settled.engines.cpython.accumulators import bins, chains, failures, powers, products, tails
from settled.engines.cpython.accumulators.accumulator import Accumulator
from settled.stats.doubts.statistic import DOUBTS
from settled.stats.estimator import Estimator
from settled.stats.registry import statistics_of

_KINDS: tuple[type[Accumulator], ...] = (
    powers.MomentsAccumulator,
    products.CovariancesAccumulator,
    powers.ContrastsAccumulator,
    bins.HistogramsAccumulator,
    bins.TalliesAccumulator,
    bins.CoarseWeightsAccumulator,
    tails.TailsAccumulator,
    chains.ChainsAccumulator,
    failures.FailuresAccumulator,
)
_ACCUMULATORS = {kind.statistic: kind for kind in _KINDS}


def accumulators_of(estimator: Estimator) -> list[Accumulator]:
    """No probe looks for doubts here, so they have no array."""
    statistics = statistics_of(estimator.declaration)
    return [_ACCUMULATORS[each](estimator) for each in statistics if each is not DOUBTS]
