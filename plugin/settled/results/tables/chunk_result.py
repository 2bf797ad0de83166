"""A finished chunk, read from the store."""

import hashlib
import operator
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.shape import Shape
from settled.spec.points.chunk import Chunk
from settled.stats.bins import Bins, add_bins
from settled.stats.moments import Exact, Sums, read_exact_sums, read_sums
from settled.store.records.record import CHECKPOINT, Record
from settled.store.selection import selection_for
from settled.store.store import Store

# The weakest come first.
STATUSES = [
    *(CHECKPOINT, "max_samples", "undecided", "decided"),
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
    def __init__(
        self,
        experiment: Experiment,
        stop: StopRule,
        chunk: Chunk,
        store: Store,
        pieces: list[Record],
    ) -> None:
        """There is one piece, unless it is a search that was done in parts."""
        self.experiment, self.chunk, self.store, self.pieces = experiment, chunk, store, pieces
        self.stop, self.shape = stop, experiment.shape(chunk.point)
        self.samples = self.event_count = self.coarse_weights = 0
        for piece in pieces:
            self.samples += piece.state.samples - piece.state.begin
            self.event_count += piece.state.events
            self.coarse_weights += piece.state.coarse_weights

    @property
    def drawn(self) -> int:
        """With the steps that chains have left out."""
        return self.pieces[0].state.samples if self.experiment.layout.forgets else self.samples

    @cached_property
    def status(self) -> str:
        if self.samples == self.experiment.domain.size:
            return "exhausted"
        status = selection_for(self.experiment.layout, self.stop).status(self.pieces)
        return self.stop.statuses.get(status, status)

    @cached_property
    def sums(self) -> Sums:
        return self.sums_in(self.shape)

    def sums_in(self, shape: Shape) -> Sums:
        """With the pairs and tails of this shape, which may be another sweep's."""
        return reduce(operator.add, [read_sums(shape, piece.state) for piece in self.pieces])

    @property
    def weighted_bins(self) -> list[Exact]:
        """The sum of weights and the sum of their squares, for each slot in turn."""
        if not self.shape.weighted_bin_count:
            return []
        of_pieces = (read_exact_sums(piece.state.weighted_bins) for piece in self.pieces)
        return [reduce(operator.add, terms) for terms in zip(*of_pieces, strict=True)]

    def read_bins(self) -> Bins:
        if not self.shape.bin_count:
            return np.empty((0, 2), np.uint64)
        total = self.pieces[0].bins().reshape(-1, 2)
        if len(self.pieces) > 1:
            total = total.copy()
        for piece in self.pieces[1:]:
            add_bins(total, piece.bins().reshape(-1, 2))
        return total

    def fingerprint(
        self, bins: Bins, take_events: Callable[[Any], None] = lambda _: None
    ) -> Fingerprint:
        """Reads the events, and passes them on so that nobody has to read them again."""
        exact = [
            [[m.nonzero, *map(str, m.sums), m.lowest, m.highest] for m in self.sums.components],
            [str(total) for total in (*self.sums.products.values(), *self.weighted_bins)],
        ]
        exact += [[key, counts.digest] for key, counts in self.sums.tails.items()]
        if replicates := (state := self.pieces[0].state).replicates:
            last = replicates.sums[len(state.rungs) - 1]
            exact.append([hashlib.sha256(last.astype("<f8").tobytes()).hexdigest()])
        return Fingerprint(
            self.chunk.key,
            self.chunk.seed,
            self.samples,
            self.status,
            self.event_count,
            sums=hash_json(exact)[:_HASH_DIGITS],
            tallies=hashlib.sha256(bins.data).hexdigest()[:_HASH_DIGITS] if bins.size else "",
            events=self._hash_events(take_events) if self.event_count else "",
            platform=self.pieces[0].platform,
        )

    def _hash_events(self, take_events: Callable[[Any], None]) -> str:
        # A hash for each column does not depend on how the rows were batched.
        columns = [
            hashlib.sha256() for _ in range(1 + len(self.experiment.model.declaration.event))
        ]
        for piece in self.pieces:
            for table in self.store.read_events(piece):
                for digest, column in zip(columns, table.columns, strict=True):
                    digest.update(column.to_numpy().data)
                take_events(table)
        return hash_json([digest.hexdigest() for digest in columns])[:_HASH_DIGITS]
