"""Counts the samples that were skipped."""

import numpy as np

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.estimator import Estimator
from settled.stats.failures import FAILURES, Kind, Skipped
from settled.stats.moments import Moments
from settled.stats.state import State


class FailuresAccumulator(Accumulator):
    statistic = FAILURES

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._skipped, self.rungs = Skipped(), {"rungs": np.zeros(0, np.int64)}

    def restore(self, state: State) -> None:
        self._skipped = FAILURES.read(self.shape, state)
        self.rungs = {"rungs": self.stored(state, "rungs")}

    def add(self, samples: Samples) -> None:
        self._skipped.add(Kind.of_one(e.sample, e.run, e.message) for e in samples.failures)

    def totals(self) -> Parts:
        return {"kinds": self._skipped.as_array()}

    def at_rung(self, moments: list[Moments]) -> Parts:
        return {"rungs": np.array([self._skipped.in_run(0)], np.int64)}
