"""Keeps every core busy with blocks of some chunks' samples."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from settled.calls.caller import Crash
from settled.engines.cpython.chunk_run import ChunkRun
from settled.engines.cpython.crew import Crew
from settled.engines.engine import Assignment, Batch, EventSink, Order, Outcome
from settled.engines.progress import Progress
from settled.spec.points.chunk import Chunk

_POLL_SECONDS = 0.05
_FIRST_PACE = 1.0


class CPythonBatch(Batch):
    def __init__(self, crew: Crew, cores: int, work: Assignment, orders: list[Order]) -> None:
        self._crew, self._cores = crew, cores
        self._runs = [ChunkRun(work, order, _FIRST_PACE) for order in orders]
        self._clock = time.monotonic()

    def advance(
        self, wants_commit: Callable[[], bool], sink: EventSink
    ) -> Iterator[tuple[Chunk, Outcome]]:
        while any(not run.has_ended for run in self._runs):
            self._step(sink)
            if wants_commit():
                break
        runs, self._runs = self._runs, [run for run in self._runs if not run.has_ended]
        return ((run.chunk, outcome) for run in runs for outcome in run.news())

    def progress(self) -> list[Progress]:
        return [run.progress(False) for run in self._runs if not run.has_ended]

    def _step(self, sink: EventSink) -> None:
        self._hand_out()
        answered = []
        for (run, draw, _), answer in self._crew.answers(_POLL_SECONDS):
            if run in self._runs and not run.has_ended:
                answered.append(run)
                if isinstance(answer, Crash):
                    run.take_crash(draw.samples, answer)
                else:
                    run.take(draw.samples, answer)
        self._hand_out()  # first, so that no core waits for the sums
        self._count_time()
        for run in answered:
            run.accumulate(partial(sink, run.chunk))

    def _hand_out(self) -> None:
        """Samples that may prove needless are drawn only by cores that would stand idle."""
        for on_spec in (False, True):
            for run in (run for run in self._runs if not run.has_ended):
                while len(self._crew.busy) < self._cores:
                    if not (draw := run.next_draw(self._cores, on_spec=on_spec)):
                        break
                    self._crew.send(run, draw)

    def _count_time(self) -> None:
        """Divides the time since it was last counted by the cores that each chunk has."""
        before, self._clock = self._clock, time.monotonic()
        for errand in self._crew.busy.values():
            errand.owner.seconds += (self._clock - before) / len(self._crew.busy)
