"""settled check"""

import math
from statistics import fmean

from settled.checks.checker import checker_of
from settled.checks.pilot.pilot import Pilot
from settled.cli.sobol_advice import sobol_advice
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.compiling.cxx import find_compiler, sanitizers
from settled.engines.native.short_run import ShortRun, run_briefly
from settled.errors import SettledError, counted
from settled.machine import usable_cores
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.results.text.numbers import count, duration, size
from settled.spec.points.chunk import Chunk
from settled.stats.estimates.replicate_warnings import first_unmixed
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums
from settled.store.disk_use import event_bytes, free_bytes, statistics_bytes
from settled.studies.resolved import Sweep

_ESTIMATED_POINTS = 3
_SECONDS_A_POINT = 1.0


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
        on_cpu = run_briefly(cpu, experiment, stop, chunk, 1 << 22, _SECONDS_A_POINT)
        compared += (samples := on_cpu.state.samples)
        on_gpu = run_briefly(gpu, experiment, stop, chunk, samples, math.inf, execution)
        if on_gpu.bits != on_cpu.bits:
            raise SettledError(
                f"the GPU and the CPU give different bits for the chunk {chunk}. The likely "
                "causes are two draws in one expression (draw order), an uninitialised variable, "
                "or a parallel loop whose elements write to the same place."
            )
    print(f"bits: the GPU and the CPU agree over {count(compared)} samples")


def _samples_needed(experiment: Experiment, rule: StopRule, chunk: Chunk, pilot: ShortRun) -> float:
    state, shape = pilot.state, experiment.shape(chunk.point)
    if pilot.finished:
        return state.samples
    estimates = experiment.estimator(chunk.point, rule.z).estimates(read_sums(shape, state))
    if rule.has_goal and (stuck := first_unmixed(estimates)):
        note(
            "warning",
            f"`{stuck.label}` had not mixed after the pilot's {count(state.samples)} steps in the "
            f"chunk {chunk}, so the estimate goes by max_samples.",
        )
        return rule.end
    needed = math.inf
    if rule.targets:
        excess = max(e.excess(*rule.targets[e.name]) for e in estimates if e.name in rule.targets)
        needed = state.samples * excess * excess
    if rule.events and state.events:
        needed = min(needed, state.samples * rule.events / state.events)
    if rule.hits:
        nonzero = state[MOMENTS.array("totals")]["nonzero"].tolist()
        share = min(nonzero[shape.first_component[name]] / n for name, n in rule.hits.items())
        needed = min(needed, state.samples / share if share else math.inf)
    return min(max(needed, rule.min_samples), rule.end)


def _estimate_disk(sweep: Sweep, chunks: list[Chunk], events: float) -> None:
    shapes = (sweep.experiment.shape(chunk.point) for chunk in chunks)
    of_a_point = fmean(statistics_bytes(shape, len(sweep.seeds)) for shape in shapes)
    needed = of_a_point * len(sweep.points) + events * event_bytes(sweep.model.declaration)
    free, emitted = free_bytes(sweep.outdir), f", with {count(events)} events" * bool(events)
    print(f"disk: about {size(needed)}{emitted}; {sweep.outdir} has {size(free)} free")
    if needed > free:
        note("warning", f"the results will not fit in {sweep.outdir}.")


def _estimate_cost(backend: Backend, sweep: Sweep, chunks: list[Chunk]) -> None:
    experiment, stop, execution = sweep.experiment, sweep.stop, sweep.config.execution
    pilots = [
        run_briefly(backend, experiment, stop, chunk, stop.end, _SECONDS_A_POINT, execution)
        for chunk in chunks
    ]
    samples = [
        _samples_needed(experiment, stop, chunk, pilot)
        for chunk, pilot in zip(chunks, pilots, strict=True)
    ]
    scaled = [(n / pilot.state.samples, pilot) for n, pilot in zip(samples, pilots, strict=True)]
    seconds = fmean(scale * pilot.seconds for scale, pilot in scaled)
    events = fmean(scale * pilot.state.events for scale, pilot in scaled)
    total = len(sweep.chunks)
    about = "at most about" if experiment.declaration.sampler == "sobol" else "about"
    print(
        f"estimate: {about} {count(fmean(samples) * total)} samples and "
        f"{duration(seconds * total)} of sampling on {backend.device}, from pilots at "
        f"{len(chunks)} of {len(sweep.points):,} points"
    )
    _estimate_disk(sweep, chunks, events * total)
    if stop.has_goal and stop.end in samples and experiment.domain.random:
        note("warning", f"a chunk may reach max_samples ({count(stop.end)}) before its target.")
    costliest = samples.index(max(samples))
    can_save = samples[costliest] > stop.min_samples
    if can_save and (advice := sobol_advice(backend, sweep, chunks[costliest], pilots[costliest])):
        note("advice", advice)


def check_sweep(sweep: Sweep) -> None:
    print(
        f"config: valid; {counted(len(sweep.points), 'point')}, "
        f"{counted(len(sweep.chunks), 'chunk')}, "
        f"{len(sweep.jobs()):,} jobs"
    )
    checker = checker_of(sweep)
    checker.check_code()
    print("model: compiles")
    for line in checker.check_thoroughly():
        print(line)
    last = len(sweep.points) - 1
    numbers = sorted({last * i // (_ESTIMATED_POINTS - 1) for i in range(_ESTIMATED_POINTS)})
    chunks = [sweep.chunks[number * len(sweep.seeds)] for number in numbers]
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
