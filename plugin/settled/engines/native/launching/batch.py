"""Runs chunks side by side, launch after launch, until each has stopped or a commit is due."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from settled.engines.engine import Batch, CodeFault, EventSink, Order, Outcome, Overshot, Snapshot
from settled.engines.native.abi import Status
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.sharing import Sharing
from settled.engines.native.launching.simulation import Simulation, snapshots
from settled.engines.native.launching.stalls import StallWatch
from settled.engines.progress import LastRung, Progress, Target
from settled.errors import ChunkError
from settled.notes import note
from settled.spec.points.chunk import Chunk
from settled.stats import rule
from settled.stats.doubts.statistic import Doubt


def _progress(simulation: Simulation, uncounted_seconds: float, is_stalled: bool) -> Progress:
    box, first, worst = simulation.mailbox, simulation.first_sample, None
    if box.worst_target:
        label = simulation.launcher.target_names[box.worst_target - 1]
        worst = Target(label, box.worst_mean, box.worst_half_width, box.worst_excess)
    hits = max(box.lagging_goal - 1, 0), box.lagging_hits
    unmixed = box.unmixed_rungs, box.unmixed_component
    samples = max(box.samples, simulation.samples)
    return Progress(
        simulation.chunk,
        samples,
        (samples - first) / max(simulation.seconds + uncounted_seconds, 1e-6),
        LastRung(box.judged_samples, box.judged_events, worst, *hits, *unmixed),
        simulation.events,
        (simulation.events - simulation.first_events) / max(simulation.samples - first, 1),
        simulation.doubts or (),
        simulation.launches > 0,
        is_stalled,
    )


class NativeBatch(Batch):
    def __init__(
        self,
        launcher: Launcher,
        orders: list[Order],
        kind: type[Simulation] = Simulation,
        stalls: StallWatch | None = None,
        doubts: list[list[Doubt]] | None = None,
        is_interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        """Without each order's `doubts`, no probe looks at the chunks."""
        self._launcher, self._kind, self._is_interrupted = launcher, kind, is_interrupted
        self._stalls = stalls or StallWatch(partial(note, "warning"))
        self._sharing, self._clock = Sharing(), time.monotonic()
        self._running: dict[Simulation, int] = {}  # with the samples that were last handed out
        self._stopped: dict[Simulation, Status] = {}  # and not yet read from the device
        self._drawn: dict[Simulation, int] = {}  # in the last launch
        self.dropped: dict[int, Overshot | ChunkError] = {}  # by slot
        for slot, (_, span, start) in enumerate(orders):
            try:
                simulation = kind(launcher, slot, span, start, doubts[slot] if doubts else None)
                self._running[simulation] = simulation.samples
            except ChunkError as error:
                self.dropped[slot] = error

    def draw(self, should_yield: Callable[[], bool], sink: EventSink) -> bool:
        """Whether all chunks have ended. Their sums stay on the device."""
        while self._running:
            self._launch(should_yield, sink)
            self._count_time()
            if self._running and should_yield():
                return False
        return True

    def advance(
        self, wants_commit: Callable[[], bool], sink: EventSink
    ) -> Iterator[tuple[Chunk, Outcome]]:
        def should_yield() -> bool:
            """A fault may have a remedy, and then the others' work is in vain."""
            return wants_commit() or any(isinstance(x, CodeFault) for x in self.dropped.values())

        self.draw(should_yield, sink)
        dropped, self.dropped = self.dropped, {}
        yield from ((self._launcher.chunks[slot], outcome) for slot, outcome in dropped.items())
        stopped, self._stopped = self._stopped, {}
        yield from self._read(stopped)
        for simulation, handed_out in self._running.items():
            if simulation.samples > handed_out:
                self._running[simulation] = simulation.samples
                yield from self._read({simulation: Status.running})

    def progress(self) -> list[Progress]:
        stalled, uncounted = self._stalls.look(list(self._running)), time.monotonic() - self._clock
        return [_progress(each, uncounted, each in stalled) for each in self._running]

    def _launch(self, should_yield: Callable[[], bool], sink: EventSink) -> None:
        stopped: dict[Simulation, Status] = {}
        self._drawn = {}
        for simulation in self._sharing.launch(list(self._running), should_yield):
            before = simulation.samples
            try:
                status = simulation.conclude(partial(sink, simulation.chunk))
                if status == Status.overshot:
                    self._drop(simulation, Overshot(simulation.progress.stops_at))
                elif status != Status.running:
                    stopped[simulation] = status
            except ChunkError as error:
                self._drop(simulation, error)
            self._drawn[simulation] = max(simulation.samples - before, 1)
        for simulation, status in self._kind.upheld(stopped, self._is_interrupted).items():
            del self._running[simulation]
            self._stopped[simulation] = status

    def _drop(self, simulation: Simulation, outcome: Overshot | ChunkError) -> None:
        del self._running[simulation]
        self.dropped[simulation.slot] = outcome

    def _read(self, statuses: dict[Simulation, Status]) -> Iterator[tuple[Chunk, Snapshot]]:
        states = snapshots(list(statuses))
        self._count_time()
        for (each, status), state in zip(statuses.items(), states, strict=True):
            name = cast(rule.Status, status.name)
            yield each.chunk, Snapshot(state, name, each.launches, each.seconds)

    def _count_time(self) -> None:
        """Divides the time since it was last counted by the samples that each chunk drew."""
        before, self._clock, total = self._clock, time.monotonic(), sum(self._drawn.values())
        for simulation, samples in self._drawn.items():
            simulation.seconds += (self._clock - before) * samples / total
