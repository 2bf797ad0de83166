"""settled check"""

import json
import math
import os
import subprocess
import sys
from statistics import fmean

from settled.cli.pilot import Pilot, run_pilot
from settled.engine.backend import Backend
from settled.engine.choice import open_backend
from settled.engine.cpu import CpuBackend, usable_cores
from settled.engine.cxx import address_sanitizer
from settled.errors import SettledError
from settled.notes import note
from settled.pipeline.preflight import check_model
from settled.plan.chunk import Chunk
from settled.plan.jobs import Job, plan_jobs
from settled.plan.setup import Setup
from settled.plan.sweep import Sweep
from settled.report.numbers import count, duration
from settled.statistics.moments import read_sums

_PILOT_POINTS = 3
_PILOT_SECONDS = 1.0
_REPORT_LINES = 14


def _sanitize(setup: Setup, chunks: list[Chunk]) -> None:
    runtime = address_sanitizer()
    if runtime is None:
        note("warning", "sanitizers skipped: they need g++ with its libasan.")
        return
    result = subprocess.run(
        [sys.executable, "-P", "-m", "settled.cli.pilot"],
        input=json.dumps({"setup": setup.to_json(), "job": Job("", chunks, 0, 1 << 16).to_json()}),
        env=os.environ
        | {"LD_PRELOAD": str(runtime), "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        report = "\n".join(result.stderr.strip().splitlines()[:_REPORT_LINES])
        raise SettledError(f"the pilot failed under the sanitizers:\n{report}")
    print(
        f"sanitizers: clean over {count(int(result.stdout))} samples (address, undefined behaviour)"
    )


def _compare_bits(gpu: Backend, setup: Setup, chunks: list[Chunk]) -> None:
    cpu, compared = CpuBackend(usable_cores()), 0
    for chunk in chunks:
        on_cpu = run_pilot(cpu, setup, chunk, 1 << 22, _PILOT_SECONDS)
        compared += on_cpu.state.samples
        if run_pilot(gpu, setup, chunk, on_cpu.state.samples, math.inf).bits != on_cpu.bits:
            raise SettledError(
                f"the GPU and the CPU give different bits for the chunk {chunk}. The likely "
                "causes are "
                "two draws in one expression (draw order), an uninitialised variable, or a "
                "parallel "
                "loop whose elements write to the same place."
            )
    print(f"bits: the GPU and the CPU agree over {count(compared)} samples")


def _samples_needed(setup: Setup, chunk: Chunk, pilot: Pilot) -> float:
    rule, state, shape = setup.stop, pilot.state, setup.shape(chunk.point)
    if pilot.finished:
        return state.samples
    needed = math.inf
    if rule.targets:
        estimates = setup.estimator(chunk.point).estimates(read_sums(shape, state))
        excess = max(e.excess(*rule.targets[e.name]) for e in estimates if e.name in rule.targets)
        needed = state.samples * excess * excess
    if rule.events and state.events:
        needed = min(needed, state.samples * rule.events / state.events)
    return min(max(needed, rule.min_samples), rule.end)


def _estimate_cost(backend: Backend, sweep: Sweep, chunks: list[Chunk]) -> None:
    setup = sweep.setup
    pilots = [run_pilot(backend, setup, chunk, setup.stop.end, _PILOT_SECONDS) for chunk in chunks]
    samples = [
        _samples_needed(setup, chunk, pilot) for chunk, pilot in zip(chunks, pilots, strict=True)
    ]
    seconds = [
        needed * pilot.seconds / pilot.state.samples
        for needed, pilot in zip(samples, pilots, strict=True)
    ]
    total = len(sweep.chunks)
    print(
        f"estimate: about {count(fmean(samples) * total)} samples and "
        f"{duration(fmean(seconds) * total)} of "
        f"sampling on {backend.device}, from pilots at {len(chunks)} of {len(sweep.points):,} "
        "points"
    )
    if (
        (setup.stop.targets or setup.stop.events)
        and setup.stop.end in samples
        and setup.domain.random
    ):
        note(
            "warning", f"a chunk may reach max_samples ({count(setup.stop.end)}) before its target."
        )


def check_sweep(sweep: Sweep) -> None:
    print(
        f"config: valid; {len(sweep.points):,} points, {len(sweep.chunks):,} chunks, "
        f"{len(plan_jobs(sweep)):,} jobs"
    )
    check_model(sweep)
    print("model: compiles")
    last = len(sweep.points) - 1
    numbers = sorted({last * i // (_PILOT_POINTS - 1) for i in range(_PILOT_POINTS)})
    chunks = [sweep.chunks[number * len(sweep.seeds)] for number in numbers]
    _sanitize(sweep.setup, chunks)
    # A cluster's login node has no GPU, and should still be able to check a GPU sweep.
    backend = open_backend(
        "cpu" if sweep.config.execution.backend == "cpu" else "auto", usable_cores()
    )
    if backend.name == "gpu" and sweep.config.math == "exact":
        _compare_bits(backend, sweep.setup, chunks)
    else:
        print("bits: not compared; that needs a GPU and math: exact")
    _estimate_cost(backend, sweep, chunks)
