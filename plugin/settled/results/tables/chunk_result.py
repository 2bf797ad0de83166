"""A finished chunk, read from the store."""

import hashlib
import operator
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple

from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.shape import Shape
from settled.spec.points.chunk import Chunk
from settled.stats.registry import read_sums
from settled.stats.statistic import Sums
from settled.store.records.record import CHECKPOINT, Record
from settled.store.store import Store

# The weakest come first.
STATUSES = [
    *(CHECKPOINT, "no_values", "max_samples", "undecided", "decided"),
    *("enough_events", "enough_hits", "converged", "exhausted"),
]
_HASH_DIGITS = 24


class Fingerprint(NamedTuple):
    """All of a chunk that enters the digest."""

    key: str
    seed: int
    samples: int
    status: str
    event_count: int
    sums: str
    tallies: str
    events: str
    platform: str


class ChunkResult:
    def __init__(self, store: Store, stop: StopRule, chunk: Chunk, pieces: list[Record]) -> None:
        """There is one piece, unless it is a search that was done in parts."""
        self.store, self.stop, self.chunk, self.pieces = store, stop, chunk, pieces
        self.experiment, self.shape = store.experiment, store.experiment.shape(chunk.point)
        self.samples = self.event_count = 0
        for piece in pieces:
            self.samples += piece.state.count
            self.event_count += piece.state.events

    @property
    def drawn(self) -> int:
        """With the steps that chains have left out."""
        first_drawn = self.experiment.layout.first_drawn
        return sum(piece.state.samples - first_drawn(piece.state.begin) for piece in self.pieces)

    @cached_property
    def status(self) -> str:
        if self.samples == self.experiment.domain.size:
            return "exhausted"
        status = self.store.selection(self.stop).status(self.pieces)
        return self.stop.statuses.get(status, status)

    @cached_property
    def sums(self) -> Sums:
        return self.sums_in(self.shape)

    def sums_in(self, shape: Shape) -> Sums:
        """With the pairs and tails of this shape, which may be another sweep's."""
        return reduce(operator.add, [read_sums(shape, piece.state) for piece in self.pieces])

    def further_sums(self, experiment: Experiment) -> Sums:
        """Of its statistics that the summary does not read. They may be large, and are not kept."""
        wanted = [each for each in experiment.statistics if not each.in_summary]
        shape = self.shape if experiment is self.experiment else experiment.shape(self.chunk.point)
        return reduce(operator.add, (Sums.read(wanted, shape, each.state) for each in self.pieces))

    def fingerprint(
        self, further: Sums, take_events: Callable[[Any], None] = lambda _: None
    ) -> Fingerprint:
        """Reads the events, and passes them on so that nobody has to read them again."""
        imprint = (self.sums | further).imprint(self.experiment.statistics, self.pieces[0].state)
        return Fingerprint(
            self.chunk.key,
            self.chunk.seed,
            self.samples,
            self.status,
            self.event_count,
            sums=imprint.sums_hash[:_HASH_DIGITS],
            tallies=imprint.bins_hash[:_HASH_DIGITS],
            events=self._hash_events(take_events) if self.event_count else "",
            platform=self.pieces[0].platform,
        )

    def _hash_events(self, take_events: Callable[[Any], None]) -> str:
        # A hash for each column does not depend on how the rows were batched.
        columns = [hashlib.sha256() for _ in range(1 + len(self.experiment.declaration.event))]
        for piece in self.pieces:
            for table in self.store.read_events(piece):
                for digest, column in zip(columns, table.columns, strict=True):
                    digest.update(column.to_numpy().data)
                take_events(table)
        return hash_json([digest.hexdigest() for digest in columns])[:_HASH_DIGITS]
