"""Chooses the chunks to try, and tries them in a process apart."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from settled.engines.native.compiling.cxx import SANITIZED, Build, build_library, sanitizers
from settled.engines.native.compiling.program import Program
from settled.errors import SettledError
from settled.frontends.cpp.sources import MAIN
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep

MOST_SAMPLES = 1 << 16
_MOST_POINTS, _MOST_FLAVOURS = 8, 3
_SECONDS = 1.5  # for all the chunks
_PATIENCE = 4  # how much longer a run may take to meet the failure that another has met
_FROM_OUTSIDE = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)


class TooSlow(Exception):
    """The first samples took longer than a pilot may."""


class Crash(Exception):
    def __init__(self, output: str, chunk: Chunk) -> None:
        self.output, self.chunk = output, chunk


@dataclass(frozen=True)
class Trial:
    """Of one chunk."""

    samples: int
    failure: str = ""
    bits: str = ""
    largest_count: int = 0  # that a draw gave, in a build for debugging
    losses: list[list[float]] = field(default_factory=list)  # as conversions.hpp notes them


def of_few_flavours(experiment: Experiment, chunks: list[Chunk]) -> list[Chunk]:
    """Each flavour costs its own builds."""
    flavours = [experiment.flavour(chunk.point) for chunk in chunks]
    built = list(dict.fromkeys(flavours))[:_MOST_FLAVOURS]
    return [chunk for chunk, flavour in zip(chunks, flavours, strict=True) if flavour in built]


def pilot_chunks(sweep: Sweep, faulty: Collection[str] = ()) -> list[Chunk]:
    """At the sweep's ends and middle, and where each number is greatest and least.

    The points that have been `faulty` go before those, if they would be left out.
    """
    points, params = sweep.points, sweep.model.declaration.params
    numbers = [0, len(points) - 1, len(points) // 2]
    for name in (name for name, parameter in params.items() if parameter.is_number):
        values = [point.values[name] for point in points]
        numbers += [values.index(extreme(values)) for extreme in (max, min)]

    def at(numbers: list[int]) -> list[Chunk]:
        chunks = [sweep.chunks[number * len(sweep.seeds)] for number in dict.fromkeys(numbers)]
        return of_few_flavours(sweep.experiment, chunks)[:_MOST_POINTS]

    again = [number for number, point in enumerate(points) if point.key in faulty]
    usual = at(numbers)
    return usual if all(chunk in usual for chunk in at(again)) else at(again + numbers)


@dataclass(frozen=True)
class Trials:
    """Of one build of a model, at some chunks."""

    experiment: Experiment
    stop: StopRule
    chunks: list[Chunk]
    build: Build = "debug"
    watched: int = 0  # the conversions that the model has been rewritten to watch

    @cached_property
    def programs(self) -> list[Program]:
        """One for each flavour."""
        points = {self.experiment.flavour(chunk.point): chunk.point for chunk in self.chunks}
        return [Program.at(self.experiment, point) for point in points.values()]

    def rewritten(self, sources: dict[str, str], preamble: str = "") -> "Trials":
        """Of the model with this text."""
        model = replace(self.experiment.model, sources=sources | {MAIN: preamble + sources[MAIN]})
        return replace(self, experiment=replace(self.experiment, model=model))

    def compile(self) -> None:
        for program in self.programs:
            build_library(program, self.build)

    def run(self, like: Sequence[Trial] = ()) -> list[Trial]:
        """For a short time; or for as many samples as the trials that they are `like`."""
        seconds = _SECONDS / len(self.chunks)
        brief, patient = ({"samples": MOST_SAMPLES, "seconds": seconds * n} for n in (1, _PATIENCE))
        orders = [patient if t.failure else {"samples": t.samples, "seconds": 0} for t in like]
        return self._in_a_process(orders or [brief] * len(self.chunks), 2 if like else 1)

    def run_before(self, rival: "Trials") -> list[Trial]:
        """The rival compiles meanwhile."""
        with ThreadPoolExecutor(1) as thread:
            thread.submit(rival.compile)
            return self.run()

    def trace(self, samples: Sequence[Sequence[int]]) -> list[Trial]:
        """Just these samples, of as many of the chunks as there is time for."""
        return self._in_a_process([{"traced": numbers} for numbers in samples], 1)

    def _in_a_process(self, orders: list[dict[str, Any]], threads: int) -> list[Trial]:
        self.compile()
        request = {
            "experiment": self.experiment.to_json(),
            "stop": asdict(self.stop),
            "job": Job("", self.chunks, 0, 0).to_json(),
            "build": self.build,
            "watched": self.watched,
            "parent": os.getpid(),
            "threads": threads,
            "orders": orders,
        }
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        if self.build in SANITIZED:
            environment |= sanitizers().environment
        result = subprocess.run(
            [sys.executable, "-P", "-m", "settled.checks.pilot.trial"],
            input=json.dumps(request),
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode == -signal.SIGALRM:
            raise TooSlow
        if -result.returncode in _FROM_OUTSIDE:
            raise SettledError("the pilot was stopped.")
        lines = [line for line in result.stdout.splitlines() if line.startswith('{"')]
        if result.returncode:
            output = result.stderr.strip() or f"it ended with status {result.returncode}"
            raise Crash(output, self.chunks[min(len(lines), len(self.chunks) - 1)])
        return [Trial(**json.loads(line)) for line in lines]


class Difference(NamedTuple):
    chunk: Chunk
    failure: str  # of the first build, if only that one fails


def first_difference(
    first: Trials, second: Trials, tried: Sequence[Trial] = ()
) -> Difference | None:
    """Between two builds. The first runs now, unless it has been `tried`."""
    tried = tried or first.run_before(second)
    others = second.run(like=tried)
    if [trial.bits for trial in tried] == [trial.bits for trial in others]:
        return None
    # A run that the clock has stopped is no proof, so both are now asked exactly the same.
    for chunk, one, other in zip(first.chunks, first.run(like=tried), others, strict=True):
        if one.bits != other.bits and (
            one.samples == other.samples or one.failure or other.failure
        ):
            return Difference(chunk, one.failure)
    return None
