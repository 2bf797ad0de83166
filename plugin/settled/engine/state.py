"""A chunk's state between launches. It is the same on every backend."""

from dataclasses import dataclass


@dataclass(frozen=True)
class State:
    """Covers samples [begin, samples). Tallies and events are kept beside it."""

    begin: int
    samples: int
    events: int
    probe_samples: int
    probe_hash: int
    coarse_weights: int  # tally weights that rounding changed by more than 0.1%
    totals: bytes
    whole_tiles: bytes  # the totals without a last, partial tile; empty if there is none
    weighted_bins: bytes
    rungs: bytes
