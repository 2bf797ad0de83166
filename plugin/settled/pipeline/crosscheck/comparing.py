"""Compares samples of one kernel with CPython, until its time is up."""

import random
import time
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Literal, NamedTuple

from settled.modelling.python_model import PythonModel
from settled.modelling.twin import twin_of
from settled.pipeline.crosscheck.observing import Sample
from settled.pipeline.crosscheck.rounding import Doubt
from settled.pipeline.replaying import Replayer
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup

_MOST_SAMPLES = 1000
_LAST_STEP = 64  # of a chain, which is run from its start for each
_SECONDS_TO_EXPLAIN = 60  # only a model that is wrong, or nearly so, takes them


class Effort(NamedTuple):
    """In seconds of CPU time."""

    sampling: float  # after which no further sample is begun
    sample: float  # after which one is given up


class Verdict(NamedTuple):
    kind: Literal["agrees", "differs", "undecided", "failed"]
    text: str = ""


def _sample_numbers(setup: Setup) -> Iterator[int]:
    layout, end, spread = setup.layout, setup.stop.end, random.Random(0)
    for number in range(min(end, _MOST_SAMPLES)):
        if layout.forgets:
            step = min(2**number, _LAST_STEP) - 1 if number < _LAST_STEP else _LAST_STEP
            yield layout.sample_at(number % layout.replicates, step)
        elif number % 2 and not setup.domain.random:  # a search's candidates grow
            yield layout.tile_start(spread.randrange(end))
        else:
            yield number


def _twin_setup(setup: Setup) -> Setup:
    assert isinstance(setup.model, PythonModel)
    config = setup.config.model_copy(update={"math": "exact"})
    return Setup(config, twin_of(setup.model), setup.arrays, setup.seed_count)


class Comparison:
    def __init__(
        self, setup: Setup, effort: Effort, allow: Callable[[float, Verdict], None]
    ) -> None:
        """allow(seconds, verdict) ends the process with that verdict if the next step overruns."""
        self._setup, self._effort, self._allow = _twin_setup(setup), effort, allow
        self._so_far = Verdict("undecided", "its samples are slow there")

    def verdict(self, function: FunctionType, chunks: list[Chunk]) -> Verdict:
        """The chunks share a kernel."""
        spent = 0.0
        for done, chunk in enumerate(chunks, 1):
            if spent > self._effort.sampling:
                break
            self._allow(_SECONDS_TO_EXPLAIN, self._so_far)
            replayer = Replayer(self._setup, chunk, build="traced")
            for number in _sample_numbers(self._setup):
                index, started = self._setup.domain.origin + number, time.process_time()
                if text := self._difference(function, replayer, index):
                    return Verdict("differs", f"In sample {index} of the chunk {chunk}, {text}")
                self._so_far = Verdict("agrees")
                spent += time.process_time() - started
                if spent > self._effort.sampling * done / len(chunks):
                    break
        return self._so_far

    def _difference(self, function: FunctionType, replayer: Replayer, index: int) -> str:
        model = self._setup.model
        assert isinstance(model, PythonModel)
        self._allow(self._effort.sample, self._so_far)
        if (replay := replayer.in_kernel(index)).trace.fault:
            return ""  # the run gives no number for it, and says why
        for variant, name in enumerate(("", *model.declaration.variants)):
            sample = Sample(replayer, replay, variant)
            if not (seen := sample.observe(function)).differences:
                continue
            doubt, where = Doubt(sample, seen), f"under the variant `{name}`, " * bool(name)
            unclear = f"{where}{doubt.remainder}, and it took too long to tell why"
            self._allow(_SECONDS_TO_EXPLAIN, Verdict("undecided", unclear))
            if not (
                doubt.is_explained_by_draws(function)
                or doubt.is_explained_by_calls(model.functions)
            ):
                return where + doubt.remainder
            return ""  # its other runs would only take as long again
        return ""
