"""Compares samples of one kernel with CPython, until its time is up."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import FunctionType
from typing import Literal, NamedTuple

from settled.checks.crosscheck.observing import Sample
from settled.checks.crosscheck.rounding import Discrepancy
from settled.checks.python_replay import PythonReplayer, TapedReplay
from settled.engines.native.launching.trace import Trace
from settled.frontends.python.model import translated
from settled.frontends.python.translator.syntax.teams import RACE
from settled.frontends.python.twin import twin_of
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Chunk

_MOST_SAMPLES = 1000
_LAST_STEP = 64  # of a chain, which is run from its start for each
_MOST_SECONDS = 60  # to translate, or to look into a difference


class Effort(NamedTuple):
    """In seconds of CPU time."""

    sampling: float  # after which no further sample is begun
    sample: float  # after which one is given up


class Verdict(NamedTuple):
    kind: Literal["agrees", "differs", "races", "faults", "undecided", "failed", "bad plugin"]
    text: str = ""


_TOO_DEEP = Verdict("undecided", "its samples pass the recursion limit there")


def _sample_numbers(experiment: Experiment, stop: StopRule) -> Iterator[int]:
    layout, end, spread = experiment.layout, stop.end, random.Random(0)
    for number in range(min(end, _MOST_SAMPLES)):
        if number % 2 and not experiment.domain.random:  # a search's candidates grow
            yield layout.tile_start(spread.randrange(end))
        else:
            yield layout.spot_check(number, _LAST_STEP)


class Comparison:
    def __init__(
        self,
        experiment: Experiment,
        stop: StopRule,
        effort: Effort,
        allow: Callable[[float, Verdict], None],
    ) -> None:
        """allow(seconds, verdict) ends the process with that verdict if the next step overruns."""
        self._model = twin_of(translated(experiment.model))
        self._effort, self._allow = effort, allow
        self._experiment, self._stop = replace(experiment, model=self._model, math="exact"), stop
        self._so_far = Verdict("undecided", "its samples are slow there")

    def verdict(self, function: FunctionType, chunks: list[Chunk]) -> Verdict:
        """The chunks share a kernel."""
        spent, found = 0.0, Verdict("faults")
        for done, chunk in enumerate(chunks, 1):
            if spent > self._effort.sampling:
                break
            self._allow(_MOST_SECONDS, self._so_far)
            replayer = PythonReplayer(self._experiment, chunk, build="traced")
            for number in _sample_numbers(self._experiment, self._stop):
                index, started = self._experiment.domain.origin + number, time.process_time()
                self._allow(self._effort.sample, self._so_far)
                replay, place = replayer.in_kernel(index), f"sample {index} of the chunk {chunk}"
                if self._is_race(replay.trace, chunk):
                    return Verdict("races", f"{place}: {replay.trace.fault}")
                # For any other fault, the run gives no number and says why.
                if not replay.trace.fault:
                    if text := self._difference(function, replayer, replay):
                        return Verdict("differs", f"In {place}, {text}")
                    if found.kind != "agrees":
                        found = _TOO_DEEP if text is None else Verdict("agrees")
                self._so_far = found
                spent += time.process_time() - started
                if spent > self._effort.sampling * done / len(chunks):
                    break
        return self._so_far

    def _is_race(self, trace: Trace, chunk: Chunk) -> bool:
        """Only this build looks for one."""
        if trace.check is None:
            return False
        model = self._model.at(self._experiment.flavour(chunk.point))
        return model.translations[trace.variant].faults[trace.check].text == RACE

    def _difference(
        self, function: FunctionType, replayer: PythonReplayer, replay: TapedReplay
    ) -> str | None:
        """None if there is none as far as CPython can follow the sample."""
        for variant, name in enumerate(("", *self._model.declaration.variants)):
            sample = Sample(replayer, replay, variant)
            if not (seen := sample.observe(function)).differences:
                if seen.is_cut_short:
                    return None
                continue
            found, where = Discrepancy(sample, seen), f"under the variant `{name}`, " * bool(name)
            unclear = f"{where}{found.remainder}, and it took too long to tell why"
            self._allow(_MOST_SECONDS, Verdict("undecided", unclear))
            if not (
                found.is_explained_by_draws(function)
                or found.is_explained_by_calls(replayer.functions(variant))
            ):
                return where + found.remainder
            return ""  # its other runs would only take as long again
        return ""
