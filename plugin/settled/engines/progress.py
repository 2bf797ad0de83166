"""What an engine tells of a chunk while it runs. None of it enters a result."""

from collections.abc import Sequence
from typing import NamedTuple

from settled.spec.points.chunk import Chunk
from settled.stats.doubts.statistic import Doubt


class Target(NamedTuple):
    label: str
    mean: float
    half_width: float
    excess: float  # the half-width over the tolerance
    values: int | None = None  # how many samples have one, if any can lack it


class LastRung(NamedTuple):
    """What the stop rule saw there."""

    samples: float = 0
    events: float = 0
    worst: Target | None = None  # the furthest from its tolerance
    lagging_goal: int = 0  # the place in `stop.hits` of the one that is furthest from its count
    lagging_hits: float = 0
    unmixed_rungs: int = 0  # in a row, at which the chains had not mixed
    unmixed_component: int = 0


class Progress(NamedTuple):
    chunk: Chunk
    samples: int
    rate: float  # samples a second
    last_rung: LastRung = LastRung()
    events: int = 0
    events_per_sample: float = 0
    doubts: Sequence[Doubt] = ()
    has_begun: bool = True
    is_stalled: bool = False  # in a sample that does not end
