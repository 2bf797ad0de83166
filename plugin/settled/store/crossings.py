"""Follows a crossing's bisection, whose path depends only on the chunks that it has visited."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from settled.plan.solver import Solver
from settled.plan.stop_rule import StopRule
from settled.plan.sweep import Sweep
from settled.spec.points.chunk import Chunk, Point
from settled.stats.bisection import Side, bisection
from settled.stats.moments import read_sums
from settled.store.folders import Folders
from settled.store.selection import selection_for
from settled.store.store import Store


class Visit(NamedTuple):
    solver: Solver
    stop: StopRule  # with this visit's cap
    chunks: list[Chunk]  # one for each seed

    def side(self, store: Store) -> Side | None:
        """None if a chunk is unfinished."""
        experiment = self.solver.experiment
        point, selection = self.chunks[0].point, selection_for(experiment.layout, self.stop)
        found = [selection.finished(store.serving(chunk, self.stop)) for chunk in self.chunks]
        if not all(found):
            return None
        each = (read_sums(experiment.shape(point), pieces[0].state) for pieces in found)
        capped = any(selection.status(pieces) == "max_samples" for pieces in found)
        return Side.of(*self.solver.estimate(point, reduce(operator.add, each), capped))


def follow(
    solver: Solver, start: Point, seeds: list[int], side_of: Callable[[Visit], Side | None]
) -> dict[float, int]:
    """Gives the last cap of each value that was visited. It ends early if a side is not known."""
    grid, experiment = solver.grid, solver.experiment
    search, caps = bisection(grid.steps, solver.stop.rising_caps), {}
    with suppress(StopIteration):
        place, cap = next(search)
        while True:
            caps[value := grid.value(place)] = cap
            point = solver.moved(start, value)
            side = side_of(
                Visit(solver, solver.capped(cap), [experiment.chunk(point, s) for s in seeds])
            )
            if side is None:
                break
            place, cap = search.send(side)
    return caps


def chunks_visited(folders: Folders, solver: Solver, first: list[Chunk]) -> list[Chunk]:
    """By the job that has these `first` ones."""
    store, chunks = Store(folders, solver.experiment, solver.stop, own=False), []

    def side_of(visit: Visit) -> Side | None:
        chunks.extend(visit.chunks)
        return visit.side(store)

    follow(solver, first[0].point, [chunk.seed for chunk in first], side_of)
    return chunks


def as_visited(sweep: Sweep) -> Sweep:
    """If it solves, with the points that it has visited, and the one that each crossing is at."""
    if not (solver := sweep.solver):
        return sweep
    store = Store(Folders(sweep.outdir), sweep.experiment, sweep.stop, own=False)
    paths = (
        follow(solver, start, sweep.seeds, lambda visit: visit.side(store))
        for start in sweep.crossings
    )
    return sweep.visiting([sorted(caps.items()) for caps in paths])
