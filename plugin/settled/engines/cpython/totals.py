"""A chunk's state, as samples are added to it in order."""

import math

import numpy as np

from settled.frontends.python.interpreted.fitting import Samples
from settled.plan.experiment import Experiment
from settled.stats.estimator import Estimator
from settled.stats.exact import DIGITS, in_units, read_units
from settled.stats.history import rung_at
from settled.stats.moments import AT_RUNG, COMPONENT, MOMENTS
from settled.stats.rule import Rung
from settled.stats.state import RUNG, RUNGS, State

_TOTALS, _AT_RUNGS = MOMENTS.array("totals"), MOMENTS.array("rungs")


class Totals:
    """It does not depend on how the samples were cut into blocks."""

    def __init__(
        self, experiment: Experiment, estimator: Estimator, begin: int, start: State | None
    ) -> None:
        self._estimator, size = estimator, len(estimator.shape.components)
        if start is None:
            totals = np.array([(0, 0, math.inf, 0, -math.inf, 0, 0)] * size, COMPONENT)
            rungs = {RUNGS: np.zeros(0, RUNG), _AT_RUNGS: np.zeros((0, size), AT_RUNG)}
            start = State(begin, begin, 0, 0, 0, {_TOTALS: totals, **rungs})
        self.begin, self.samples, self.events = start.begin, start.samples, start.events
        self._arrays = {name: start[name].copy() for name in start.arrays}

    def add(self, samples: Samples) -> None:
        for own, values in zip(self._arrays[_TOTALS], samples.values.T, strict=True):
            added = (sum(map(in_units, (values**k).tolist())) for k in range(1, 5))
            sums = [old + new for old, new in zip(read_units(own["power"]), added, strict=True)]
            words = (each.to_bytes(4 * DIGITS, "little", signed=True) for each in sums)
            own["power"] = [np.frombuffer(each, "u4") for each in words]
            own["nonzero"] += np.count_nonzero(values)
            if values.min() < own["lowest"]:
                own["lowest"], own["lowest_at"] = values.min(), self.samples + values.argmin()
            if values.max() > own["highest"]:
                own["highest"], own["highest_at"] = values.max(), self.samples + values.argmax()
        self.samples, self.events = samples.numbers.stop, self.events + len(samples.events)

    def reach_rung(self, *, keep: bool) -> Rung:
        """What the stop rule is to see here, and would see again in a replay of kept rungs."""
        before = dict(self._arrays)
        rounded = [
            (
                [each / in_units(1.0) for each in read_units(own["power"])],
                *(0, own["nonzero"], own["highest"] - own["lowest"]),
            )
            for own in self._arrays[_TOTALS]
        ]
        self._arrays[RUNGS] = np.append(before[RUNGS], np.array((self.samples, self.events), RUNG))
        self._arrays[_AT_RUNGS] = np.vstack([before[_AT_RUNGS], np.array([rounded], AT_RUNG)])
        rung = rung_at(self._estimator, self.state(), -1, range(len(rounded)))
        self._arrays = self._arrays if keep else before
        return rung

    def state(self) -> State:
        """Later samples do not change it."""
        arrays = {name: own.copy() for name, own in self._arrays.items()}
        return State(self.begin, self.samples, self.events, 0, 0, arrays)
