"""What a probe has found that a chunk's own samples do not show yet.

The stop rule cannot end a chunk as `converged` while a doubt holds.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.stats.state import State

_KEY = "doubts"  # among a state's readings, whose rows have two numbers


class Doubt(NamedTuple):
    """Of one component. It holds from `since` samples up to `until`; both are powers of two."""

    component: int
    since: int
    until: int
    # Of a rare branch: its chance in a sample, and how far it moves the mean if that is known.
    chance: float = 0
    shift: float = 0

    def holds(self, samples: float) -> bool:
        return self.since <= samples < self.until

    def __str__(self) -> str:
        if not self.chance:
            return "a slow part of the chains' state, which each step's noise hides, has not mixed"
        effect = (
            f"moves the mean by roughly {self.shift:.1g}" if self.shift else "may move the mean"
        )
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


def as_readings(doubts: list[Doubt] | None) -> dict[str, NDArray[np.float64]]:
    if doubts is None:
        return {}
    return {_KEY: np.array([(*doubt, 0) for doubt in doubts], float).reshape(-1, 2)}


def stored_doubts(state: State) -> list[Doubt] | None:
    """None if nothing has probed for any."""
    if (rows := state.readings.get(_KEY)) is None:
        return None
    return [
        Doubt(int(component), int(since), int(until), chance, shift)
        for component, since, until, chance, shift, _ in rows.reshape(-1, 6).tolist()
    ]
