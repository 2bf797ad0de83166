"""Draws the first samples of stored chunks again, in the process that starts a run."""

import math
from collections.abc import Iterable
from itertools import islice

from settled.calls.caller import Caller, Crash
from settled.engines.cpython.orders import draw_of
from settled.engines.cpython.probes import Probe
from settled.frontends.python.interpreted.model import interpreted
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk
from settled.stats.state import State

_MOST_CHUNKS = 8
_CHUNK_SECONDS, _ALL_SECONDS = 0.06, 0.2  # but one sample at least


class Redrawing:
    def __init__(self, experiment: Experiment, lock_file: str = "") -> None:
        self._experiment, self._model = experiment, interpreted(experiment.model)
        self._lock_file, self._seconds = lock_file, 0.0
        self._caller: Caller | None = None

    def probe(self, chunk: Chunk, samples: range, seconds: float = math.inf) -> Probe | None:
        """Of as many as there is time for. None if one crashes, or has other outputs."""
        if not self._caller:
            self._caller = Caller()
            self._caller.ask(self._model.load(self._experiment.arrays, self._lock_file))
        # The stored samples may have been drawn with on_error: skip.
        order = draw_of(self._experiment, chunk, samples, seconds)._replace(skips_errors=True)
        self._caller.ask(order)
        try:
            drawn = self._caller.answer()
        except Crash:
            return None
        self._seconds += drawn.seconds
        shape = self._experiment.shape(chunk.point)
        found, error = self._model.fitting(shape, chunk.point.values, order.origin).fitted(drawn)
        return None if error else Probe().with_next(found)

    def first_different(self, stored: Iterable[tuple[Chunk, State]]) -> Chunk | None:
        for chunk, state in islice((it for it in stored if it[1].probe_samples), _MOST_CHUNKS):
            first = self._experiment.layout.first_drawn(state.begin)
            samples = range(first, first + state.probe_samples)
            probe = self.probe(chunk, samples, _CHUNK_SECONDS)
            if not (probe and probe.agrees_with(Probe.of(state))):
                return chunk
            if self._seconds > _ALL_SECONDS:
                break
        return None

    def close(self) -> None:
        if self._caller:
            self._caller.close()
