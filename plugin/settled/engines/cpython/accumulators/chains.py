"""Each chain's own sums of every component, and of its square."""

import numpy as np

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.engines.cpython.accumulators.powers import shift_of
from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.estimator import Estimator
from settled.stats.moments import Moments
from settled.stats.replicates.statistic import CHAINS
from settled.stats.state import State


class ChainsAccumulator(Accumulator):
    """It is stored only at a rung, after which the sums start again."""

    statistic = CHAINS

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._layout = estimator.declaration.chain_layout
        chains, size = self._layout.replicates, len(self.shape.components)
        self._steps = np.zeros((chains, 1))
        # About a chain's first value, since its start may lie so far off that no digit is left.
        self._firsts, self._sums = np.zeros((chains, size)), np.zeros((chains, 2, size))
        self.rungs = {"replicate_rungs": np.zeros((0, size, 2 * chains + 1))}

    def restore(self, state: State) -> None:
        self.rungs = {part: self.stored(state, part) for part in self.rungs}

    def add(self, samples: Samples) -> None:
        """Of one chain. They are added one by one, so the cut into blocks changes no bit."""
        chain, _ = self._layout.seat(samples.numbers.start)
        if not self._steps[chain]:
            self._firsts[chain] = samples.values[0]
        gaps = samples.values - self._firsts[chain]
        terms = np.concatenate([self._sums[chain, None], np.stack([gaps, gaps * gaps], axis=1)])
        self._sums[chain] = terms.cumsum(axis=0)[-1]
        self._steps[chain] += len(gaps)

    def totals(self) -> Parts:
        return {}

    def at_rung(self, moments: list[Moments]) -> Parts:
        offsets = self._firsts - list(map(shift_of, moments))
        sums = self._sums[:, 0] + self._steps * offsets
        squares = self._sums[:, 1] + offsets * (self._sums[:, 0] + sums)
        highest = [[each.highest[0] for each in moments]]
        return {"replicate_rungs": np.concatenate([sums, squares, highest]).T[None]}
