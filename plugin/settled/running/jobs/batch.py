"""Runs chunks side by side until each has stopped, and hands their work to the journal."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from settled.engines.native.abi import Status
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.sharing import GaveUp, Sharing
from settled.engines.native.launching.simulation import Bins, Simulation, snapshots
from settled.engines.native.probes.drift_probe import hidden_drifts
from settled.errors import ChunkError
from settled.running.jobs.effort import Effort
from settled.spec.points.chunk import Chunk
from settled.stats.doubts.statistic import Doubt
from settled.stats.state import State
from settled.store.journal import Journal
from settled.store.records.record import CHECKPOINT, Record


class Order(NamedTuple):
    chunk: Chunk
    span: range
    start: Record | None
    bins: Bins | None  # the start's

    @classmethod
    def reading(cls, chunk: Chunk, span: range, start: Record | None) -> "Order":
        """With all that a record reads on demand, since its file may not last."""
        if start and (replicates := start.state.replicates):
            carried = replicates.carried()
            state = replace(start.state, replicates=replace(replicates, carried=lambda: carried))
            start = replace(start, state=state)
        return cls(chunk, span, start, start.bins() if start else None)


def _without_drifts(
    ended: dict[Simulation, Status], gives_up: Callable[[], bool]
) -> dict[Simulation, Status]:
    """Chains that drift go on, unless they are at their cap."""
    unprobed = [c for c in ended if not any(doubt.holds(c.samples) for doubt in c.doubts or ())]
    try:
        drifting = hidden_drifts(unprobed, gives_up)
    except GaveUp:
        return {}  # their checkpoints will stop at the same rung
    for chunk, doubts in drifting.items():
        chunk.doubts = [*(chunk.doubts or ()), *doubts]
    capped = {chunk: Status.max_samples for chunk in drifting if chunk.samples == chunk.end}
    return {chunk: status for chunk, status in ended.items() if chunk not in drifting} | capped


class Batch:
    """`outcomes` gets an error for a chunk that failed, and a bound for one that overshot."""

    def __init__(
        self,
        open_launcher: Callable[[list[Chunk]], Launcher],
        orders: list[Order],
        doubts: list[list[Doubt] | None],
        journal: Journal,
    ) -> None:
        self._clock = time.monotonic()
        self._journal, self._sharing = journal, Sharing()
        self.outcomes: dict[str, ChunkError | int] = {}
        self._efforts: dict[Simulation, Effort] = {}
        self._stopped: dict[Effort, Status] = {}  # and not yet read from the device
        launcher = open_launcher([order.chunk for order in orders])
        for slot, (chunk, span, start, bins) in enumerate(orders):
            try:
                stored = (start.state, bins) if start and bins is not None else None
                simulation = Simulation(launcher, slot, span, stored)
                simulation.doubts = doubts[slot]
                self._efforts[simulation] = Effort(chunk, simulation, start)
            except ChunkError as error:
                self.outcomes[chunk.key] = error

    @property
    def unfinished(self) -> list[Effort]:
        return list(self._efforts.values())

    @property
    def uncounted_seconds(self) -> float:
        return time.monotonic() - self._clock

    def advance(self, should_yield: Callable[[], bool], gives_up: Callable[[], bool]) -> None:
        """One launch. A probe after it cannot yield, and ends only if it has to give up."""
        launched = self._sharing.launch(list(self._efforts), should_yield)
        before = [simulation.samples for simulation in launched]
        efforts = [self._efforts[simulation] for simulation in launched]
        ended: dict[Simulation, Status] = {}
        for effort in efforts:
            simulation = effort.simulation
            try:
                status = simulation.conclude(partial(self._journal.add_events, effort.new_events))
            except ChunkError as error:
                self.outcomes[self._efforts.pop(simulation).chunk.key] = error
                continue
            if status == Status.overshot:
                self.outcomes[self._efforts.pop(simulation).chunk.key] = simulation.stops_at
            elif status != Status.running:
                ended[simulation] = status
        if launched[0].launcher.experiment.layout.forgets:
            ended = _without_drifts(ended, gives_up)
        for simulation, status in ended.items():
            self._stopped[self._efforts.pop(simulation)] = status
        if self._efforts:
            return self._count_time(efforts, before)
        states = snapshots([effort.simulation for effort in self._stopped])
        self._count_time(efforts, before)
        return self._finish_stopped(states)

    def checkpoint(self) -> None:
        self._finish_stopped(snapshots([effort.simulation for effort in self._stopped]))
        self._journal.commit()
        for effort in self._efforts.values():
            if effort.has_news:
                record = effort.record(*snapshots([effort.simulation])[0], "", CHECKPOINT)
                effort.previous = self._journal.checkpoint(record, effort.previous)

    def _finish_stopped(self, states: list[tuple[State, Bins]]) -> None:
        self._journal.hand_out_events()
        for (effort, status), (state, bins) in zip(self._stopped.items(), states, strict=True):
            stop = effort.simulation.launcher.stop
            # An earlier part of a search ends at its own boundary, not by the sweep's rule.
            stop_key = stop.key if effort.simulation.end == stop.end else "part"
            self._journal.finish(effort.record(state, bins, stop_key, status.name), effort.previous)
        self._stopped.clear()

    def _count_time(self, efforts: list[Effort], before: list[int]) -> None:
        """Divides the time since the last launch by the samples that each chunk drew in it."""
        drawn = [
            max(each.simulation.samples - was, 1) for each, was in zip(efforts, before, strict=True)
        ]
        per_sample = self.uncounted_seconds / sum(drawn)
        self._clock = time.monotonic()
        for effort, samples in zip(efforts, drawn, strict=True):
            effort.seconds += samples * per_sample
