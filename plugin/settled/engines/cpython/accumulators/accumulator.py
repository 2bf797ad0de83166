"""A statistic's side in this engine. Its arrays are named here by their parts."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.estimator import Estimator
from settled.stats.moments import Moments
from settled.stats.state import Array, Arrays, State
from settled.stats.statistic import Statistic

Parts = dict[str, Array]


class Accumulator(ABC):
    statistic: Statistic[Any]

    def __init__(self, estimator: Estimator) -> None:
        self.shape = estimator.shape
        self.rungs: Parts = {}  # the arrays that have a row for each kept rung

    @abstractmethod
    def restore(self, state: State) -> None:
        """Before any sample is added."""

    @abstractmethod
    def add(self, samples: Samples) -> None:
        """At least one, and none with a fault."""

    @abstractmethod
    def totals(self) -> Arrays:
        """Later samples do not change them."""

    @property
    def is_empty(self) -> bool:
        """It has nothing to sum, and leaves no arrays."""
        return False

    def labels(self) -> Parts:
        """The arrays that name the others' columns."""
        return {}

    def at_rung(self, moments: list[Moments]) -> Parts:
        """Its `rungs`, if this were the only one. `moments` are the outputs' own."""
        return {}

    def keep(self, rows: Parts) -> None:
        self.rungs = {part: np.concatenate([own, rows[part]]) for part, own in self.rungs.items()}

    def stored(self, state: State, part: str) -> Array:
        return state[self.statistic.array(part)]
