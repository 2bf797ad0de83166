"""Chooses the trial's samples, and when it has seen enough."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

from settled.calls.messages import COUNTED, IGNORE, Cell, Draw, Drawn, Failure, Outputs
from settled.calls.randomness.lanes import seed_of
from settled.frontends.python.interpreted.draft import Draft
from settled.frontends.python.interpreted.findings import Findings
from settled.frontends.python.interpreted.model import point_name
from settled.frontends.python.interpreted.trial import Trial
from settled.spec.points.chunk import Point

# It ends after the first of these, unless something is known to be lacking; then after the second.
_QUICK_SECONDS, _QUICK_SAMPLES = 0.2, 1024
_LONG_SECONDS, _LONG_SAMPLES = 10, 4096
_FIRST_SAMPLES, _FEWEST_TO_GIVE_UP = 64, 16
_PATIENCE_SECONDS = 0.5  # at the least, with a sample that it can do without


def _spread(points: list[Point]) -> list[Point]:
    """The first, the last, and then those between in ever finer steps."""
    inner = sorted(range(1, len(points) - 1), key=lambda number: -(number & -number))
    return [points[number] for number in dict.fromkeys([0, len(points) - 1, *inner])]


def _is_open(cell: Cell) -> bool:
    return bool(cell.length) or COUNTED in cell.name


def _gappy_counts(run: Outputs) -> set[str]:
    """The outputs that are positive integers, and that a sample lacks without giving None."""
    plain = {name: column for name, column in run.columns.items() if column.ndim == 1}
    if any(cell.kind is None for cell in run.cells):
        return set()
    has_any = np.any([~np.isnan(column) for column in plain.values()], axis=0)
    return {
        name
        for name, column in plain.items()
        if COUNTED not in name
        and np.isnan(column[has_any]).any()
        and all(each >= 1 and each.is_integer() for each in column[~np.isnan(column)])
    }


class Survey:
    """How far it gets depends on the clock. Whatever it misses, the run finds."""

    def __init__(self, draft: Draft, findings: Findings, sure: int, wanted: set[str]) -> None:
        """Every chunk draws `sure` samples. The config names the `wanted` outputs."""
        self._draft, self.findings, self._sure, self._wanted = draft, findings, sure, wanted
        self._points = _spread(draft.points)
        self._next = Counter[str]()  # by a point's key
        self._samples = self._latest_news = 0
        self._seconds = 0.0
        self.first: list[str] = []  # the outputs of the very first sample, in its order
        self.failure: tuple[Point, Failure] | None = None
        self.has_succeeded = False
        self._summarised = findings.summarised

    @property
    def is_outdated(self) -> bool:
        """Whether other parts are to have summaries than when it began."""
        return self._summarised != self.findings.summarised

    def anew(self) -> "Survey":
        return Survey(self._draft, self.findings, self._sure, self._wanted)

    def begin(self, trial: Trial) -> Drawn:
        """Its answer is for go_on()."""
        point = self._points[0]
        return trial.begin(self._order(point, range(_FIRST_SAMPLES)), point)

    def go_on(self, trial: Trial, first: Drawn) -> None:
        if "" not in (own := first.runs[0]).columns:  # a Counter's order is by chance
            self.first = [cell.name for cell, sample in own.cells.items() if sample == 0]
        self._take(self._points[0], first)
        self._leave_out_seeds(own)
        for point, count in self._visits():
            is_needed, started = self._lacks_something(), time.monotonic()
            is_late = self._seconds > _QUICK_SECONDS or self._samples > _QUICK_SAMPLES
            has_enough = is_late and not (is_needed or self._samples < 2 * self._latest_news)
            if has_enough or self.is_outdated:
                return
            order = self._order(point, range(start := self._next[point.key], start + count))
            patience = math.inf if is_needed else max(_PATIENCE_SECONDS, 2 * self._seconds)
            if (drawn := trial.draw(order, point, patience)) is None:
                return
            self._take(point, drawn)
            self._seconds += time.monotonic() - started - drawn.seconds

    def _leave_out_seeds(self, first: Outputs) -> None:
        """A function may label its results with its seed, whose mean would hold up the stop."""
        if (handover := self._draft.handover) and handover.kind == "seed" and self.first:
            seed = seed_of(self._order(self._points[0], range(0)).stream, 0)
            heads = {name: own[:1].tolist() for name, own in first.columns.items()}
            echoes = [name for name, head in heads.items() if head in ([seed], [seed + 1])]
            for name in echoes if len(echoes) < len(self.first) else ():
                self.findings.leave_out(name, IGNORE, "is the sample's seed")

    def _order(self, point: Point, samples: range) -> Draw:
        samples = range(samples.start, min(samples.stop, self._sure))
        seconds, left_out = _QUICK_SECONDS / 2, self.findings.left_out
        return self._draft.order(point, samples, seconds, left_out, self._summarised)

    def _visits(self) -> Iterator[tuple[Point, int]]:
        """Several samples of one point come first, as they show what varies by sample."""
        for count in (1, 2, 4):
            if self._next[self._points[0].key] < min(self._sure, 8):
                yield self._points[0], count
        for count in (min(4**turn, 256) for turn in itertools.count()):
            if not (left := [each for each in self._points if self._next[each.key] < self._sure]):
                return
            yield from ((point, count) for point in left)

    def _lacks_something(self) -> bool:
        findings, are_all_seen = self.findings, len(self._next) == len(self._points)
        if findings.has_uneven_lengths and not are_all_seen:
            return True
        if self.has_succeeded and not findings.is_empty and self._wanted <= findings.outputs.keys():
            return False
        is_long = self._seconds > _LONG_SECONDS or (are_all_seen and self._samples > _LONG_SAMPLES)
        return not is_long or self._samples < _FEWEST_TO_GIVE_UP

    def _take(self, point: Point, drawn: Drawn) -> None:
        findings, name = self.findings, point_name(point.values)
        cells = {cell: sample for run in drawn.runs for cell, sample in run.cells.items()}
        news = [cell for cell in cells if findings.add(cell, name)]
        for _, event in drawn.events:
            findings.add_event(event)
        if news:
            findings.shed()
        if "" not in drawn.runs[0].columns:
            findings.gappy_counts |= _gappy_counts(drawn.runs[0])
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
