"""Follows a crossing's bisection, whose path depends only on the chunks that it has visited."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from settled.plan.setup import Setup
from settled.plan.streams import Streams
from settled.plan.sweep import Sweep
from settled.spec.points.chunk import Chunk, Point
from settled.stats.bisection import Side, bisection
from settled.stats.moments import read_sums
from settled.store.folders import Folders
from settled.store.selection import selection_for
from settled.store.store import Store


class Visit(NamedTuple):
    setup: Setup  # with this visit's cap
    chunks: list[Chunk]  # one for each seed

    def side(self, store: Store) -> Side | None:
        """None if a chunk is unfinished."""
        point, selection = self.chunks[0].point, selection_for(self.setup)
        found = [selection.finished(store.serving(chunk, self.setup)) for chunk in self.chunks]
        if not all(found):
            return None
        each = (read_sums(self.setup.shape(point), pieces[0].state) for pieces in found)
        capped = any(selection.status(pieces) == "max_samples" for pieces in found)
        return Side.of(*self.setup.crossing_estimate(point, reduce(operator.add, each), capped))


def follow(
    setup: Setup, start: Point, seeds: list[int], side_of: Callable[[Visit], Side | None]
) -> dict[float, int]:
    """Gives the last cap of each value that was visited. It ends early if a side is not known."""
    grid, streams = setup.solve_grid, Streams(setup.config.common_random_numbers, setup.domain)
    search, caps = bisection(grid.steps, setup.stop.rising_caps), {}
    with suppress(StopIteration):
        place, cap = next(search)
        while True:
            caps[value := grid.value(place)] = cap
            point = setup.moved(start, value)
            side = side_of(Visit(setup.capped(cap), [streams.chunk(point, s) for s in seeds]))
            if side is None:
                break
            place, cap = search.send(side)
    return caps


def chunks_visited(folders: Folders, setup: Setup, first: list[Chunk]) -> list[Chunk]:
    """By the job that has these `first` ones."""
    store, chunks = Store(folders, setup, own=False), []

    def side_of(visit: Visit) -> Side | None:
        chunks.extend(visit.chunks)
        return visit.side(store)

    follow(setup, first[0].point, [chunk.seed for chunk in first], side_of)
    return chunks


def as_visited(sweep: Sweep) -> Sweep:
    """If it solves, with the points that it has visited, and the one that each crossing is at."""
    if not sweep.config.solve:
        return sweep
    store = Store(Folders(sweep.outdir), sweep.setup, own=False)
    paths = (
        follow(sweep.setup, start, sweep.seeds, lambda visit: visit.side(store))
        for start in sweep.crossings
    )
    return sweep.visiting([sorted(caps.items()) for caps in paths])
