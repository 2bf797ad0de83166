"""Deals a chunk's steps out so that each chain stays with one caller, where it is alive."""

from settled.engines.cpython.backlog import Answer, Backlog
from settled.spec.declaration.layout import Layout

_MOST_STRANDS_AHEAD = 2  # for each desk; their answers wait in memory


class ChainBacklog(Backlog[Answer]):
    def __init__(self, samples: range, layout: Layout, desks: list[int]) -> None:
        """`desks` has each chain's."""
        super().__init__(samples)
        self._layout, self._desks = layout, desks
        self._places = dict.fromkeys(self._desks, samples.start)  # up to which each has been dealt

    def dealt_to(self, desk: int, horizon: int, most: int) -> range:
        """Steps of one chain. The desk has no other block of this chunk."""
        if (first := self._places.get(desk)) is None:
            return range(0)
        while self._desk_of(first) != desk:
            first = self._end_of_strand(first)
        lead = _MOST_STRANDS_AHEAD * len(self._places) * self._layout.strand_cap
        end = min(self._end_of_strand(first), first + most, self._next + lead, horizon, self._end)
        self._places[desk] = max(first, end)
        return range(first, end)

    def give_back(self, block: range) -> None:
        if block:
            self._places[self._desk_of(block.start)] = block.start

    def _desk_of(self, sample: int) -> int:
        return self._desks[self._layout.seat(sample)[0]]

    def _end_of_strand(self, sample: int) -> int:
        return self._layout.tile_start(sample) + self._layout.tile_samples(sample)
