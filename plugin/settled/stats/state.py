"""A chunk's state between launches, free of any backend's or file's layout."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.stats.tails.counts import TailCounts

# An exact sum is this many digits of 32 bits, lowest first, in units of 2^-1074.
DIGITS = 68

Pair = tuple[str, str]

COMPONENT = np.dtype(
    [
        ("shift", "f8"),  # sample 0's value, about which the powers are taken
        ("nonzero", "u8"),
        ("lowest", "f8"),  # NaN before the first sample
        ("lowest_at", "u8"),
        ("highest", "f8"),
        ("highest_at", "u8"),
        ("power", "i8", (4, DIGITS)),
    ]
)


@cache
def rung_dtype(components: int, pairs: int) -> np.dtype[Any]:
    """The sums at one rung, rounded."""
    component = [("power", "f8", 4), ("shift", "f8"), ("nonzero", "f8"), ("spread", "f8")]
    return np.dtype(
        [
            ("samples", "f8"),
            ("events", "f8"),
            ("components", component, (components,)),
            ("products", "f8", (pairs,)),
        ]
    )


def resized_rungs(
    rungs: NDArray[Any], components: int, pairs: int, kept: list[int]
) -> NDArray[Any]:
    """With the products numbered in `kept`, and cut or padded to the given sizes."""
    result = np.zeros(len(rungs), rung_dtype(components, pairs))
    common = min(components, rungs["components"].shape[1])
    result["samples"], result["events"] = rungs["samples"], rungs["events"]
    result["components"][:, :common] = rungs["components"][:, :common]
    result["products"][:, : len(kept)] = rungs["products"][:, kept]
    return result


@dataclass(frozen=True)
class Totals:
    components: NDArray[Any]  # of COMPONENT
    products: NDArray[np.int64]  # an exact sum for each pair


@dataclass(frozen=True)
class Replicates:
    are_chains: bool
    # By rung and component: each replicate's sum about the shift, each chain's sum of squares, and
    # the highest value. Chains have one more row, with the sums since their last rung.
    sums: NDArray[np.float64]
    # The chains' states, or the exact sums of Sobol replicates. Large, so read on demand.
    carried: Callable[[], NDArray[np.uint64]]
    layout: str  # of the states

    @property
    def count(self) -> int:
        return int(self.sums.shape[2] - 1) // (1 + self.are_chains)


@dataclass(frozen=True)
class State:
    """Covers samples [begin, samples). Tallies and events are kept beside it."""

    begin: int
    samples: int
    events: int
    probe_samples: int
    probe_hash: int
    coarse_weights: int  # tally weights that rounding changed by more than 0.1%
    pairs: list[Pair]  # the outputs whose products were summed
    totals: Totals
    whole_tiles: Totals | None  # the totals without a last, partial tile, if there is one
    weighted_bins: NDArray[np.int64]  # exact sums of the weights and of their squares, by turns
    rungs: NDArray[Any]
    tails: dict[str, TailCounts] = field(default_factory=dict)  # by their table's key
    # Fine bins are kept only as they are now. So that another rule can be replayed, these have
    # each tail's value and half-width at every rung.
    readings: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    replicates: Replicates | None = None

    def keeping(self, pairs: list[Pair]) -> "State":
        """As it would be had only these of its pairs been summed."""
        if pairs == self.pairs:
            return self
        kept = [self.pairs.index(pair) for pair in pairs]
        whole = self.whole_tiles
        return replace(
            self,
            pairs=pairs,
            totals=Totals(self.totals.components, self.totals.products[kept]),
            whole_tiles=whole and Totals(whole.components, whole.products[kept]),
            rungs=resized_rungs(self.rungs, len(self.totals.components), len(kept), kept),
        )
