"""A chunk's state, as samples are added to it in order."""

import numpy as np

from settled.engines.cpython.accumulators.accumulator import Accumulator
from settled.engines.cpython.accumulators.powers import MomentsAccumulator
from settled.engines.cpython.accumulators.registry import accumulators_of
from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.estimator import Estimator
from settled.stats.history import rung_at
from settled.stats.rule import Rung
from settled.stats.state import RUNG, RUNGS, Arrays, State


def _named(accumulator: Accumulator, *parts: Arrays) -> Arrays:
    return {accumulator.statistic.array(name): own for each in parts for name, own in each.items()}


class Totals:
    """It does not depend on how the samples were cut into blocks."""

    def __init__(self, estimator: Estimator, begin: int, start: State | None) -> None:
        self._estimator = estimator
        self._accumulators = accumulators_of(estimator)
        self.begin, self.samples, self.events, self._rungs = begin, begin, 0, np.zeros(0, RUNG)
        if start:
            self.begin, self.samples, self.events = start.begin, start.samples, start.events
            self._rungs = start.rungs
            for accumulator in self._accumulators:
                accumulator.restore(start)
        self._accumulators = [each for each in self._accumulators if not each.is_empty]

    def start_again(self) -> None:
        """It forgets the samples, and keeps the rungs."""
        rungs = {each.statistic: each.rungs for each in self._accumulators}
        self._accumulators = [e for e in accumulators_of(self._estimator) if e.statistic in rungs]
        for each in self._accumulators:
            each.rungs = rungs[each.statistic]
        self.begin = self.samples

    def add(self, samples: Samples) -> None:
        """They have passed until_fault()."""
        if samples.numbers:
            with np.errstate(under="ignore"):
                for accumulator in self._accumulators:
                    accumulator.add(samples)
        self.samples, self.events = samples.numbers.stop, self.events + len(samples.events)

    def reach_rung(self, *, keep: bool) -> Rung:
        """What the stop rule is to see here, and would see again in a replay of kept rungs."""
        moments = next(e for e in self._accumulators if isinstance(e, MomentsAccumulator)).moments()
        counts = np.array([(self.samples, self.events)], RUNG)
        arrays: Arrays = {RUNGS: counts}
        for accumulator in self._accumulators:
            rows = accumulator.at_rung(moments)
            arrays = {**arrays, **_named(accumulator, accumulator.labels(), rows)}
            if keep:
                accumulator.keep(rows)
        if keep:
            self._rungs = np.concatenate([self._rungs, counts])
        return rung_at(self._estimator, self._state(arrays), 0, range(len(moments)))

    def state(self) -> State:
        """Later samples do not change it."""
        arrays: Arrays = {RUNGS: self._rungs}
        for each in self._accumulators:
            arrays = {**arrays, **_named(each, each.labels(), each.totals(), each.rungs)}
        return self._state(arrays)

    def _state(self, arrays: Arrays) -> State:
        return State(self.begin, self.samples, self.events, 0, 0, arrays)
