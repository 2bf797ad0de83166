"""The stop rule cannot end a chunk as `converged` while a doubt holds."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.shape import Shape
from settled.stats.state import Arrays, State
from settled.stats.statistic import Statistic, Sums

_STORED = np.dtype(
    [
        *(("kind", "u8"), ("component", "u8")),
        *(("since", "f8"), ("until", "f8"), ("chance", "f8"), ("shift", "f8")),
    ]
)


class DoubtKind(IntEnum):
    DRIFT = 0  # of a slow part of the chains' state
    BRANCH = 1  # a rare one, whose effect on the mean is not known
    MEASURED_BRANCH = 2


class Doubt(NamedTuple):
    """Of one component. It holds from `since` samples up to `until`; both are powers of two."""

    kind: DoubtKind
    component: int
    since: int
    until: int
    chance: float = 0  # of a branch, in one sample
    shift: float = 0  # of the mean, by a measured branch

    def holds(self, samples: float) -> bool:
        return self.since <= samples < self.until

    def __str__(self) -> str:
        if self.kind == DoubtKind.DRIFT:
            return "a slow part of the chains' state, which each step's noise hides, has not mixed"
        effect = "may move the mean"
        if self.kind == DoubtKind.MEASURED_BRANCH:
            effect = f"moves the mean by roughly {self.shift:.1g}"
        needed = 1.05 * self.until  # two digits must not fall short of it
        return (
            f"a branch with a chance near {self.chance:.1g} {effect}; it takes {needed:.2g} "
            "samples to be sure of meeting it"
        )


def octaves(doubts: Iterable[Doubt]) -> int:
    """Bit k is set if a doubt holds from 2^k samples up to twice as many."""
    bits = 0
    for doubt in doubts:
        bits |= doubt.until - doubt.since
    return bits


class Doubts(Statistic[frozenset[Doubt]]):
    """Its one array is there only if a probe has looked."""

    name = "doubts"

    def parts_of(self, doubts: list[Doubt] | None) -> Arrays:
        return {} if doubts is None else {"found": np.array(list(map(tuple, doubts)), _STORED)}

    def stored(self, state: State) -> list[Doubt] | None:
        if (name := self.array("found")) not in state:
            return None
        return [
            Doubt(DoubtKind(kind), component, int(since), int(until), chance, shift)
            for kind, component, since, until, chance, shift in state[name].tolist()
        ]

    def read(self, shape: Shape, state: State) -> frozenset[Doubt]:
        """A measured branch may matter only once seeds are pooled. The rest are of this chunk."""
        return frozenset(
            each
            for each in self.stored(state) or ()
            if each.kind == DoubtKind.MEASURED_BRANCH or each.holds(state.samples)
        )

    def merge(self, first: frozenset[Doubt], second: frozenset[Doubt]) -> frozenset[Doubt]:
        return first | second


DOUBTS = Doubts()


def doubt_of(sums: Sums, component: int, *kinds: DoubtKind) -> Doubt | None:
    """The earliest of these kinds that holds for these samples."""
    if not (doubts := sums.get(DOUBTS)):
        return None
    own = (each for each in doubts if each.component == component and each.kind in kinds)
    holding = (d for d in own if d.kind != DoubtKind.MEASURED_BRANCH or d.holds(sums.count))
    return min(holding, key=lambda d: (d.since, d.until, d.chance, d.shift), default=None)
