"""Chooses the chunks to try, and tries them in a process apart."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from settled.engine.cxx import Build, address_sanitizer, build_library
from settled.engine.program import Program
from settled.errors import SettledError
from settled.plan.chunk import Chunk
from settled.plan.jobs import Job
from settled.plan.setup import Setup
from settled.plan.sweep import Sweep

_MOST_POINTS, _MOST_FLAVOURS = 8, 3
_MOST_SAMPLES = 1 << 16
_SECONDS = 1.5  # for all the chunks
_FROM_OUTSIDE = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)


class TooSlow(Exception):
    """The first samples took longer than a pilot may."""


class Crash(Exception):
    """Its text is all that the process said."""


@dataclass(frozen=True)
class Trial:
    """Of one chunk."""

    samples: int
    failure: str = ""
    bits: str = ""
    extremes: list[list[float]] = field(default_factory=list)  # of each component
    largest_count: int = 0  # that a draw gave, in a build for debugging


def pilot_chunks(sweep: Sweep) -> list[Chunk]:
    """At the sweep's ends and middle, and where each number is greatest and least."""
    points, params = sweep.points, sweep.model.declaration.params
    numbers = [0, len(points) - 1, len(points) // 2]
    for name in (name for name, parameter in params.items() if parameter.is_number):
        values = [point.values[name] for point in points]
        numbers += [values.index(extreme(values)) for extreme in (max, min)]
    flavours = {number: sweep.setup.flavour(points[number]) for number in numbers}
    built = list(dict.fromkeys(flavours.values()))[:_MOST_FLAVOURS]
    chosen = [number for number, flavour in flavours.items() if flavour in built][:_MOST_POINTS]
    return [sweep.chunks[number * len(sweep.seeds)] for number in chosen]


def build_for(setup: Setup, chunks: list[Chunk], build: Build) -> None:
    for chunk in chunks:
        build_library(Program.at(setup, chunk.point), build)


def run_trials(
    setup: Setup, chunks: list[Chunk], build: Build, like: Sequence[Trial] = ()
) -> list[Trial]:
    """For a short time; or for as many samples as the trials that they are `like`."""
    build_for(setup, chunks, build)
    request = {
        "setup": setup.to_json(),
        "job": Job("", chunks, 0, 0).to_json(),
        "build": build,
        "parent": os.getpid(),
        "threads": 2 if like else 1,
        "samples": [trial.samples for trial in like] or [_MOST_SAMPLES] * len(chunks),
        "seconds": 0 if like else _SECONDS / len(chunks),
    }
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if build == "sanitized" and (runtime := address_sanitizer()):
        environment |= {"LD_PRELOAD": str(runtime), "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1"}
    result = subprocess.run(
        [sys.executable, "-P", "-m", "settled.pilot.trial"],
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
    if result.returncode:
        raise Crash(result.stderr.strip() or f"it ended with status {result.returncode}")
    return [Trial(**each) for each in json.loads(result.stdout.splitlines()[-1])]
