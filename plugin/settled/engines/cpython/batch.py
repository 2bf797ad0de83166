"""Keeps every core busy with blocks of some chunks' samples."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from settled.calls.caller import Crash
from settled.engines.cpython.chunk_run import ChunkRun
from settled.engines.cpython.crew import Crew, Errand
from settled.engines.cpython.stalls import StallWatch
from settled.engines.cpython.vetting import Vetting
from settled.engines.engine import Batch, EventSink, Outcome
from settled.engines.progress import Progress
from settled.errors import ChunkError
from settled.spec.points.chunk import Chunk

_POLL_SECONDS = 0.05
_RESTART_SECONDS = 2  # a sample that nobody needs is left this long, as a new caller costs time too


class CPythonBatch(Batch):
    def __init__(
        self, crew: Crew, cores: int, stalls: StallWatch, vetting: Vetting, runs: list[ChunkRun]
    ) -> None:
        self._crew, self._cores, self._stalls = crew, cores, stalls
        self._vetting, self._unreported = vetting, runs
        self._running = [run for run in runs if not run.has_ended]
        self._owners: dict[Errand, ChunkRun] = {}  # of the errands that are still needed
        self._stalled: set[ChunkRun] = set()
        self._has_remedy = False  # then the sweep starts again, so no further sample is of use
        self._clock = self._look_due = time.monotonic()

    def advance(
        self, wants_commit: Callable[[], bool], sink: EventSink
    ) -> Iterator[tuple[Chunk, Outcome]]:
        if self._vetting.refusal:  # what came before it has been committed by now
            raise self._vetting.refusal
        while self._running and not self._vetting.refusal:
            self._step(sink)
            if self._has_remedy or wants_commit():
                break
        runs, self._unreported = self._unreported, self._running
        return ((run.chunk, outcome) for run in runs for outcome in run.news())

    def progress(self) -> list[Progress]:
        return [run.progress(run in self._stalled) for run in self._running]

    def _step(self, sink: EventSink) -> None:
        self._hand_out()
        answered = self._crew.answered(_POLL_SECONDS)
        self._count_time()
        changed = [run for errand in answered if (run := self._take_answer(errand))]
        if self._clock >= self._look_due:
            changed += self._look_at_slow_samples()
        self._hand_out()  # first, so that no core waits for the sums
        for run in changed:
            run.accumulate(partial(sink, run.chunk))
        if ends := [run.end for run in changed if run.has_ended]:
            self._has_remedy |= any(isinstance(end, ChunkError) and end.remedy for end in ends)
            self._running = [run for run in self._running if not run.has_ended]
            self._owners = {e: run for e, run in self._owners.items() if not run.has_ended}

    def _take_answer(self, errand: Errand) -> ChunkRun | None:
        answer, run = self._crew.answer_to(errand), self._owners.pop(errand, None)
        if not (isinstance(answer, Crash) or self._vetting.passes(answer)) or run is None:
            return None
        if isinstance(answer, Crash):
            run.take_crash(errand.draw.samples, answer)
        else:
            self._stalls.note_block(answer.seconds)
            run.take(errand.draw.samples, answer)
        return run

    def _look_at_slow_samples(self) -> list[ChunkRun]:
        """Gives the chunks that one has failed."""
        self._look_due = self._clock + _POLL_SECONDS
        failed = []
        for errand, run in list(self._owners.items()):
            if overdue := self._stalls.overdue(errand):
                run.fail_at(errand.draw.samples, *overdue)
                failed.append(self._owners.pop(errand))
        owned = self._owners.items()
        self._stalled = {run for errand, run in owned if self._stalls.is_stalled(errand, run.chunk)}
        needless = (each for each in self._crew.errands if each not in self._owners)
        self._crew.dismiss([e for e in needless if e.sample_and_age()[1] > _RESTART_SECONDS])
        return failed

    def _hand_out(self) -> None:
        """Samples that may prove needless are drawn only by cores that would stand idle."""
        for desk in self._crew.free_desks(self._cores):
            for on_spec, run in product((False, True), self._running):
                if draw := run.next_draw(desk, self._cores, on_spec=on_spec):
                    self._owners[self._crew.send(desk, draw)] = run
                    break

    def _count_time(self) -> None:
        """Divides the time since it was last counted by the cores that each chunk has had."""
        before, self._clock = self._clock, time.monotonic()
        for run in self._owners.values():
            run.seconds += (self._clock - before) / len(self._owners)
