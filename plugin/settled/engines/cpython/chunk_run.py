"""Takes one chunk from a stored state, or from nothing, to its stop."""

import bisect
from collections import Counter
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from settled.calls.caller import Crash
from settled.calls.messages import Draw, Drawn
from settled.engines.cpython.backlog import Backlog
from settled.engines.cpython.faults import until_fault
from settled.engines.cpython.last_rung import last_rung
from settled.engines.cpython.orders import draw_of
from settled.engines.cpython.probes import Probe
from settled.engines.cpython.totals import Totals
from settled.engines.engine import Assignment, Order, Outcome, Overshot, Snapshot
from settled.engines.progress import LastRung, Progress
from settled.errors import ChunkError
from settled.frontends.python.interpreted.fitting import Samples
from settled.frontends.python.interpreted.model import interpreted
from settled.stats.history import rung_at
from settled.stats.rule import Rung, Status, judge
from settled.stats.state import State

Sink = Callable[[NDArray[Any]], None]
Answer = tuple[Samples | None, ChunkError | None]  # the error is that of the sample after those

# A block is long beside a message, and short beside an interrupt.
_SHORTEST_BLOCK_SECONDS, _LONGEST_BLOCK_SECONDS = 0.01, 0.25
_LARGEST_BLOCK = 1 << 16  # numbers
_MOST_CRASHES = 3  # at one sample, since a process may also be killed from outside


class ChunkRun:
    def __init__(self, work: Assignment, order: Order) -> None:
        experiment, stop, (self.chunk, span, start) = work.experiment, work.stop, order
        self._stop, self._end, self._layout = stop, span.stop, experiment.layout
        self._rate = 0.0  # of one caller, in samples a second
        self._crashes = Counter[int]()
        self._estimator = stop.judge_at(experiment, self.chunk.point)
        self._totals = Totals(self._estimator, span.start, start)
        self._first = self._handed_out = self._totals.samples
        self._backlog = Backlog[Answer](range(self._first, self._end))
        # A later part of a search has no rungs: its sums are not those of the whole.
        self._is_later_part = self._layout.first_drawn(self._totals.begin) > 0
        self._rungs = [] if self._is_later_part else self._kept_rungs()
        self._draw = draw_of(experiment, self.chunk, span, 2 * _LONGEST_BLOCK_SECONDS)
        self._probe = Probe.of(start)
        model, origin = interpreted(experiment.model), self._draw.origin
        self._fitting = model.fitting(self._estimator.shape, self.chunk.point.values, origin)
        self._last_rung, self._blocks, self.seconds = LastRung(), 0, 0.0
        self.end: Status | Overshot | ChunkError = self._replayed(start) if start else "running"

    @property
    def has_ended(self) -> bool:
        return self.end != "running"

    @property
    def _sure(self) -> int:
        """The next count at which the rule could stop it."""
        return self._next_rung() if self._stop.has_goal else self._end

    @property
    def _largest_block(self) -> int:
        return _LARGEST_BLOCK // (len(self._estimator.shape.components) or 1)

    @property
    def _storable(self) -> int:
        """The samples that _state() covers."""
        return self._totals.samples

    def next_draw(self, desk: int, sharers: int, *, on_spec: bool) -> Draw | None:
        """Only `on_spec` does it go beyond the next count at which the rule could stop it."""
        sure = self._sure
        if not (undealt := self._backlog.undealt(self._end if on_spec else sure)):
            return None
        share = max(sure / (8 * sharers), _SHORTEST_BLOCK_SECONDS * self._rate)
        size = min(share, _LONGEST_BLOCK_SECONDS * self._rate, self._largest_block)
        block = undealt[: max(1, int(size))]
        self._backlog.deal(block)
        return self._draw._replace(samples=block)

    def take(self, asked: range, drawn: Drawn) -> None:
        if drawn.objection:
            self.fail_at(asked, asked.start, ChunkError(drawn.objection))
            return
        samples, error = self._fitting.fitted(drawn, self._sure)
        samples, fault = until_fault(samples, self._estimator.shape, self._draw.origin)
        if error := fault or error:
            error = self._placed(samples.numbers.stop, error)
        self._blocks += 1
        self._rate = len(drawn.samples) / drawn.seconds
        self._backlog.give_back(range(samples.numbers.stop, asked.stop))
        self._backlog.answer(samples.numbers, (samples, error))
        if error:
            self._backlog.cut_at(samples.numbers.stop)

    def take_crash(self, asked: range, crash: Crash) -> None:
        sample = asked.start if crash.sample is None else crash.sample
        self._crashes[sample] += 1
        if self._crashes[sample] < _MOST_CRASHES:
            self._backlog.give_back(asked)
        else:
            self.fail_at(asked, sample, ChunkError(crash.described(self._draw.origin)))

    def fail_at(self, asked: range, sample: int, error: ChunkError) -> None:
        """The block's earlier samples are drawn again, as the rule may stop among them."""
        # A chain may fail on its way to the block.
        error, sample = self._placed(sample, error), max(sample, asked.start)
        self._backlog.give_back(range(asked.start, sample))
        self._backlog.answer(range(sample, sample), (None, error))
        self._backlog.cut_at(sample)

    def accumulate(self, sink: Sink) -> None:
        """Adds what has arrived in order, and applies the rule at each rung on the way."""
        for samples, error in self._backlog.in_order():
            while samples and not self.has_ended and self._totals.samples < samples.numbers.stop:
                rung = self._next_rung()
                part = samples.within(self._totals.samples, min(rung, samples.numbers.stop))
                self._totals.add(part)
                self._probe = self._probe.with_next(part)
                if len(part.events):
                    sink(part.events)
                if self._totals.samples == rung:
                    self.end = self._reach_rung()
            if error and not self.has_ended:
                self.end = error
            if self.has_ended:
                return

    def news(self) -> list[Outcome]:
        """Since it was last asked. A chunk that fails keeps the samples before the failure."""
        found: list[Outcome] = []
        status: Status = self.end if isinstance(self.end, str) else "running"
        if status != "running" or self._storable > self._handed_out:
            found.append(Snapshot(self._state(), status, self._blocks, self.seconds))
        self._handed_out = self._storable
        return found if isinstance(self.end, str) else [*found, self.end]

    def progress(self, is_stalled: bool) -> Progress:
        samples, events = self._totals.samples, self._totals.events
        return Progress(
            self.chunk,
            samples,
            (samples - self._first) / max(self.seconds, 1e-6),
            self._last_rung,
            events,
            events / max(samples - self._totals.begin, 1),
            has_begun=self._blocks > 0,
            is_stalled=is_stalled,
        )

    def _state(self) -> State:
        return self._probe.added_to(self._totals.state())

    def _placed(self, sample: int, error: ChunkError) -> ChunkError:
        return error

    def _kept_rungs(self) -> list[int]:
        return sorted(self._layout.rungs(self._stop.min_samples, self._end))

    def _reach_rung(self) -> Status | ChunkError:
        return self._judged(self._totals.reach_rung(keep=self._totals.samples in self._rungs))

    def _next_rung(self) -> int:
        place = bisect.bisect(self._rungs, self._totals.samples)
        return self._rungs[place] if place < len(self._rungs) else self._end

    def _judged(self, rung: Rung) -> Status:
        self._last_rung = last_rung(self._stop, self._estimator, rung)
        status = "running" if self._is_later_part else judge(self._stop, self._estimator, rung)
        return "max_samples" if status == "running" and rung.samples == self._end else status

    def _replayed(self, start: State) -> Status | Overshot:
        """The stored state may have been drawn under another rule."""
        components = range(len(self._estimator.shape.components))
        for place, count in enumerate(start.rungs["samples"].tolist()):
            if count in self._rungs:
                status = self._judged(rung_at(self._estimator, start, place, components))
                if status != "running":
                    return status if count == start.samples else Overshot(int(count))
        if start.samples == self._end:
            return self._judged(self._totals.reach_rung(keep=False))
        return "running"
