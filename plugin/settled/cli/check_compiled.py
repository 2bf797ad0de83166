"""settled check, for a model that is compiled."""

import math

from settled.checks.checker import checker_of
from settled.checks.pilot.pilot import Pilot
from settled.cli.cost import SECONDS_A_POINT, chunks_to_try, tell_cost
from settled.cli.sobol_advice import sobol_advice
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.compiling.cxx import find_compiler, sanitizers
from settled.engines.native.short_run import run_briefly
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.notes import note
from settled.results.text.numbers import count
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep


def _run_pilot(sweep: Sweep) -> None:
    if not (compiler := find_compiler()):
        return note("warning", "the pilot is skipped: it needs a C++ compiler.")
    pilot = Pilot(sweep, compiler)
    pilot.say(verdict := pilot.verdict())
    problems, compared, working = list(map(str, verdict.faults)), pilot.comparison, sanitizers()
    if compared.report:
        problems.append(f"the pilot failed under the sanitizers:\n{compared.report}")
    if problems:
        raise SettledError("\n".join(problems))
    if working.gap:
        note("warning", f"{working.gap}.")
    if working.names and compared.samples:
        print(f"sanitizers: clean over {count(compared.samples)} samples ({working.names})")
    return None


def _compare_bits(gpu: Backend, sweep: Sweep, chunks: list[Chunk]) -> None:
    experiment, stop, execution = sweep.experiment, sweep.stop, sweep.config.execution
    cpu, compared = CpuBackend(usable_cores()), 0
    for chunk in chunks:
        on_cpu = run_briefly(cpu, experiment, stop, chunk, 1 << 22, SECONDS_A_POINT)
        compared += (samples := on_cpu.state.samples)
        on_gpu = run_briefly(gpu, experiment, stop, chunk, samples, math.inf, execution)
        if on_gpu.bits != on_cpu.bits:
            raise SettledError(
                f"the GPU and the CPU give different bits for the chunk {chunk}. The likely "
                "causes are two draws in one expression (draw order), an uninitialised variable, "
                "or a parallel loop whose elements write to the same place."
            )
    print(f"bits: the GPU and the CPU agree over {count(compared)} samples")


def _estimate_cost(backend: Backend, sweep: Sweep, chunks: list[Chunk]) -> None:
    experiment, stop, execution = sweep.experiment, sweep.stop, sweep.config.execution
    pilots = [
        run_briefly(backend, experiment, stop, chunk, stop.end, SECONDS_A_POINT, execution)
        for chunk in chunks
    ]
    samples = tell_cost(sweep, chunks, pilots, backend.device)
    costliest = samples.index(max(samples))
    can_save = samples[costliest] > stop.min_samples
    if can_save and (advice := sobol_advice(backend, sweep, chunks[costliest], pilots[costliest])):
        note("advice", advice)


def check_compiled(sweep: Sweep) -> None:
    checker = checker_of(sweep)
    checker.check_code()
    print("model: compiles")
    for line in checker.check_thoroughly():
        print(line)
    chunks = chunks_to_try(sweep)
    _run_pilot(sweep)
    # A cluster's login node has no GPU, and should still be able to check a GPU sweep.
    backend = open_backend(
        "cpu" if sweep.config.execution.backend == "cpu" else "auto", usable_cores()
    )
    if backend.name == "gpu" and sweep.config.math == "exact":
        _compare_bits(backend, sweep, chunks)
    else:
        print("bits: not compared; that needs a GPU and math: exact")
    if sweep.study.unknown_cost:
        print(f"estimate: none; {sweep.study.unknown_cost}")
    else:
        _estimate_cost(backend, sweep, chunks)
