"""Replays a sample of a model that runs in CPython. Its trial has done all other checks."""

import math
from contextlib import closing, suppress
from typing import Any

import numpy as np

from settled.calls.caller import Caller, Crash
from settled.calls.hosting import Outcome, hosted
from settled.calls.independence.rows import Difference, difference, rows_of
from settled.calls.messages import Draw, Drawn
from settled.checks.checker import Checker
from settled.checks.replaying import Replays, Shown
from settled.errors import SettledError
from settled.frontends.python.interpreted.model import interpreted
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk

_PATIENCE_SECONDS = 10  # a sample that never ends must still get here, to be interrupted


def _difference(there: Drawn, run: int, here: Outcome) -> Difference | None:
    own = there if run == 0 else there._replace(events=[], tallies={})
    again = here.drawn if run == 0 else here.drawn._replace(events=[], tallies={})
    seen = difference(rows_of(own._replace(runs=[there.runs[run]]), 1), rows_of(again, 1))
    return None if seen and seen.is_rounding else seen


class CPythonReplayer(Replays):
    """A caller draws the sample as the run did. This process then does, for the user to watch."""

    def __init__(self, experiment: Experiment, chunk: Chunk) -> None:
        self._experiment, self._chunk = experiment, chunk

    def returned(self, index: int) -> Any:
        try:
            _, outcome = self._drawn_twice(index)
        except Crash as crash:
            raise SettledError(crash.described(self._experiment.domain.origin)) from None
        if outcome.raised:
            raise outcome.raised
        return outcome.returned

    def shown(self, index: int) -> Shown:
        try:
            drawn, _ = self._drawn_twice(index)
        except Crash as crash:
            return Shown({}, [], 0, f"it crashes the interpreter with {crash.cause}")
        experiment, point = self._experiment, self._chunk.point
        shape, origin = experiment.shape(point), experiment.domain.origin
        fitting = interpreted(experiment.model).fitting(shape, point.values, origin)
        samples, error = fitting.fitted(drawn)
        outputs = {
            str(component): value
            for values in samples.values.tolist()
            for component, value in zip(shape.components, values, strict=True)
            if not math.isnan(value)
        }
        events = [{n: np.asarray(x).item() for n, x in own.items()} for _, own in drawn.events]
        faults = [f"{each.message}\n{each.details}".rstrip() for each in drawn.failures]
        faults += [str(error)] if error else []
        return Shown(outputs, events, len(events), next(iter(faults), None))

    def _drawn_twice(self, index: int) -> tuple[Drawn, Outcome]:
        experiment, model = self._experiment, interpreted(self._experiment.model)
        arrays, origin = experiment.arrays, experiment.domain.origin
        runs = [model.arguments(values, arrays) for values in experiment.runs(self._chunk.point)]
        samples, load = range(index - origin, index - origin + 1), model.load(arrays)
        order = Draw(self._chunk.stream, samples, runs, math.inf, True, origin)
        with closing(Caller()) as caller:
            caller.ask(load)
            caller.ask(order)
            there = None
            with suppress(TimeoutError):
                there = caller.answer(_PATIENCE_SECONDS)
            run = there.failures[0].run if there and there.failures else 0
            order = order._replace(runs=[runs[run]])
            with hosted(load) as host:
                here = host.call(order)
                there = there or caller.answer()
                if _difference(there, run, here) and host.take_stock():
                    note("info", "that call set the function up. The next is the run's sample.")
                    here = host.call(order)
        if seen := _difference(there, run, here):
            note(
                "warning",
                f"{seen.described(origin, 'in this replay')}. The run's processes have "
                "PYTHONHASHSEED=0 and OMP_NUM_THREADS=1, so start Python with those.",
            )
        return there, here


class CPythonChecker(Checker):
    def replayer(self, chunk: Chunk) -> CPythonReplayer:
        return CPythonReplayer(self.sweep.experiment, chunk)
