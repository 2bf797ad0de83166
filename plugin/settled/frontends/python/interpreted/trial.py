"""Draws a few of the samples that the run will draw, in one caller, to see what they give."""

import math
from multiprocessing.connection import wait

from settled.calls.caller import Caller, Crash
from settled.calls.independence.retrial import Retrial
from settled.calls.messages import Draw, Drawn, Failure, Load, Outputs
from settled.calls.witness import Witness
from settled.notes import note
from settled.spec.points.chunk import Point

_NOTE_SECONDS = 10
_WITNESSED_POINTS = 2  # at the first, a parameter of 0 may hide a setting


class Trial:
    """The caller, and all that it has drawn."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self._caller: Caller | None = None
        self._retrial: Retrial | None = None
        self._witnesses: dict[str, Witness] = {}  # by a point's key
        self._has_warned = False
        self.drawn: list[tuple[Draw, Drawn]] = []

    @property
    def caller(self) -> Caller:
        if self._caller is None:
            self._caller = Caller()
            self._caller.ask(self._load)
        return self._caller

    def begin(self, order: Draw, point: Point) -> Drawn:
        """With the first samples of the first point, which a retrial draws too."""
        self._end_checks()
        self._retrial, self.drawn = Retrial(), []
        self._retrial.begin(self._load, order)
        drawn = self.draw(order, point)
        assert drawn
        return drawn

    def compare_with_retrial(self, first: Drawn) -> None:
        """Raises unless the samples depend on their streams alone."""
        assert self._retrial
        self._retrial.compare(first)

    def compare_with_witnesses(self) -> None:
        """Raises if the samples depend on what the user has set inside a library."""
        for witness in self._witnesses.values():
            witness.compare(self.drawn)

    def draw(self, order: Draw, point: Point, patience: float = math.inf) -> Drawn | None:
        """None if it took too long. A crash is a failure, after no samples."""
        if point.key not in self._witnesses and len(self._witnesses) < _WITNESSED_POINTS:
            self._witnesses[point.key] = Witness(self._load, order)
        (caller := self.caller).ask(order)
        if patience < math.inf and not wait([caller.fileno()], patience):
            self._dismiss()
            return None
        if not (self._has_warned or wait([caller.fileno()], _NOTE_SECONDS)):
            self._has_warned, doing = True, "the function has been loading"
            if caller.sample is not None:
                doing = f"at {point}, sample {order.origin + caller.sample} has been running"
            note("advice", f"{doing} for {_NOTE_SECONDS} s. The run starts once it has returned.")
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
        self._end_checks()

    def _end_checks(self) -> None:
        if self._retrial:
            self._retrial.close()
        while self._witnesses:
            self._witnesses.popitem()[1].close()

    def _dismiss(self) -> None:
        if self._caller:
            self._caller.close()
        self._caller = None
