"""Draws a few of the samples that the run will draw, in one caller, to see what they give."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Collection, Iterator
from multiprocessing.connection import wait

from settled.calls.caller import Caller, Crash
from settled.calls.messages import COUNTED, IGNORE, Cell, Draw, Drawn, Failure, Load, Outputs
from settled.calls.witness import Witness
from settled.frontends.python.interpreted.draft import Draft
from settled.frontends.python.interpreted.findings import Findings
from settled.frontends.python.interpreted.model import point_name
from settled.notes import note
from settled.spec.points.chunk import Point

# It ends after the first of these, unless something is known to be lacking; then after the second.
_QUICK_SECONDS, _QUICK_SAMPLES = 0.2, 1024
_LONG_SECONDS, _LONG_SAMPLES = 10, 4096
_FIRST_SAMPLES, _FEWEST_TO_GIVE_UP = 64, 16
_PATIENCE_SECONDS = 0.5  # with a sample that it can do without
_NOTE_SECONDS = 10


class Trial:
    """The caller, and all that it has drawn."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self._caller: Caller | None = None
        self._witness: Witness | None = None
        self.drawn: list[tuple[Draw, Drawn]] = []

    @property
    def caller(self) -> Caller:
        if self._caller is None:
            self._caller = Caller()
            self._caller.ask(self._load)
        return self._caller

    def begin(self, draft: Draft, sure: int) -> Drawn:
        """The first samples of the first point, which a witness draws too."""
        if self._witness:
            self._witness.close()
        self._witness, self.drawn, point = Witness(), [], draft.points[0]
        ignored = [name for name, kind in (draft.config.returns or {}).items() if kind == IGNORE]
        order = draft.order(point, range(min(sure, _FIRST_SAMPLES)), _QUICK_SECONDS / 2, ignored)
        self._witness.begin(self._load, order)
        drawn = self.draw(order, point)
        assert drawn
        return drawn

    def hear_witness(self, first: Drawn) -> None:
        """Raises unless the samples depend on their streams alone."""
        assert self._witness
        self._witness.compare(first)

    def draw(self, order: Draw, point: Point, patience: float = math.inf) -> Drawn | None:
        """None if it took too long. A crash is a failure, after no samples."""
        (caller := self.caller).ask(order)
        if not wait([caller.fileno()], min(patience, _NOTE_SECONDS)):
            if patience < math.inf:
                self._dismiss()
                return None
            doing = (
                "the function has been loading"
                if caller.sample is None
                else f"at {point}, sample {order.origin + caller.sample} has been running"
            )
            note("warning", f"{doing} for {_NOTE_SECONDS} s. The run starts once it has returned.")
        try:
            drawn = caller.answer()
        except Crash as crash:
            self._dismiss()
            if crash.sample is None:
                raise
            failure = Failure(crash.sample, 0, f"it crashed the interpreter with {crash.cause}.")
            return Drawn(order.samples[:0], [Outputs({}, {})], [failure], [], {}, 0)
        self.drawn.append((order, drawn))
        return drawn

    def close(self) -> None:
        self._dismiss()
        if self._witness:
            self._witness.close()

    def _dismiss(self) -> None:
        if self._caller:
            self._caller.close()
        self._caller = None


def _spread(points: list[Point]) -> list[Point]:
    """The first, the last, and then those between in ever finer steps."""
    inner = sorted(range(1, len(points) - 1), key=lambda number: -(number & -number))
    return [points[number] for number in dict.fromkeys([0, len(points) - 1, *inner])]


def _is_open(cell: Cell) -> bool:
    return bool(cell.length) or COUNTED in cell.name


class Survey:
    """How far it gets depends on the clock. Whatever it misses, the run finds."""

    def __init__(
        self, draft: Draft, findings: Findings, sure: int, wanted: Collection[str]
    ) -> None:
        """Every chunk draws `sure` samples. The config names the `wanted` outputs."""
        self._draft, self._findings, self._sure, self._wanted = draft, findings, sure, wanted
        self._points = _spread(draft.points)
        self._next = Counter[str]()  # by a point's key
        self._samples = self._latest_news = 0
        self._seconds = 0.0
        self.first: list[str] = []  # the outputs of the very first sample, in its order
        self.failure: tuple[Point, Failure] | None = None
        self.has_succeeded = False

    def go_on(self, trial: Trial) -> None:
        """After take() has had the trial's beginning."""
        for point, count in self._visits():
            is_needed, started = self._lacks_something(), time.monotonic()
            if not is_needed and (self._seconds > _QUICK_SECONDS or self._samples > _QUICK_SAMPLES):
                return
            samples = range(self._next[point.key], self._sure)[:count]
            order = self._draft.order(point, samples, _QUICK_SECONDS / 2, self._findings.left_out)
            drawn = trial.draw(order, point, math.inf if is_needed else _PATIENCE_SECONDS)
            if drawn is None:
                return
            self.take(point, drawn)
            self._seconds += time.monotonic() - started - drawn.seconds

    def _visits(self) -> Iterator[tuple[Point, int]]:
        """Several samples of one point come first, as they show what varies by sample."""
        for count in (1, 2, 4):
            if self._next[self._points[0].key] < min(self._sure, 8):
                yield self._points[0], count
        for count in (min(4**round, 256) for round in itertools.count()):
            if not (open := [each for each in self._points if self._next[each.key] < self._sure]):
                return
            yield from ((point, count) for point in open)

    def _lacks_something(self) -> bool:
        findings, are_all_seen = self._findings, len(self._next) == len(self._points)
        outputs = findings.outputs
        uneven = (len(set(findings.every_length(name).values())) > 1 for name in outputs)
        if self._samples < 2 * self._latest_news or (not are_all_seen and any(uneven)):
            return True
        if self.has_succeeded and not findings.is_empty and outputs.keys() >= set(self._wanted):
            return False
        is_long = self._seconds > _LONG_SECONDS or (are_all_seen and self._samples > _LONG_SAMPLES)
        return not is_long or self._samples < _FEWEST_TO_GIVE_UP

    def take(self, point: Point, drawn: Drawn) -> None:
        findings, name = self._findings, point_name(point.values)
        cells = {cell: sample for run in drawn.runs for cell, sample in run.cells.items()}
        if not self._samples and "" not in drawn.runs[0].columns:  # a Counter's order is by chance
            self.first = [cell.name for cell, sample in drawn.runs[0].cells.items() if not sample]
        news = [cell for cell in cells if findings.add(cell, name)]
        for _, event in drawn.events:
            findings.add_event(event)
        if news:
            findings.shed()
        failed = {each.sample for each in drawn.failures}
        end = max([drawn.samples.stop, *(sample + 1 for sample in failed)])
        for cell in news:
            # One sample shows all of plain numbers, but neither other labels nor other lengths.
            if (before := self._samples + cells[cell] - drawn.samples.start) or _is_open(cell):
                self._latest_news = max(self._latest_news, before + 1)
        self._samples += end - drawn.samples.start
        self._seconds += drawn.seconds
        self.has_succeeded |= any(sample not in failed for sample in drawn.samples)
        self.failure = self.failure or next(((point, each) for each in drawn.failures), None)
        # A failure ends a chunk, unless it was a NaN in an array that proves to be no output.
        may_pass = end < _FEWEST_TO_GIVE_UP and any(cell.length for cell in cells)
        has_ended = end > drawn.samples.stop and not may_pass
        self._next[point.key] = self._sure if has_ended else end
