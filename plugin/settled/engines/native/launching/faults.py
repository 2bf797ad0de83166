"""Finds the first sample that failed in a launch, and says why."""

from settled.engines.engine import CodeFault
from settled.engines.native.abi import NONE, Mode, Progress
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import describe_stray, trace_sample
from settled.errors import ChunkError

_NOT_REPEATED = "but not when repeated; look for uninitialised variables"


def _first_to_fail(launcher: Launcher, slot: int, suspects: range) -> int:
    """By bisection, which draws them about once more. It spares the sampling loop any records."""
    first, end = suspects.start, suspects.stop
    while end - first > 1:
        middle = (first + end) // 2
        again = Progress(samples=launcher.experiment.layout.tile_start(first))
        launcher.run_alone(slot, again, middle - again.samples, mode=Mode.redraw, end=middle)
        has_failed = again.abandoned or again.first_fault != NONE
        first, end = (first, middle) if has_failed else (middle, end)
    return first


def fault_of(launcher: Launcher, slot: int, number: int, name: str) -> ChunkError:
    trace = trace_sample(launcher, slot, number)
    message = f"{name}: {trace.fault or f'it failed, {_NOT_REPEATED}'}."
    if trace.check is None:
        return ChunkError(message)
    return CodeFault(message, launcher.experiment.domain.origin + number, trace.check)


def stray_fault(launcher: Launcher, slot: int, progress: Progress, probe_samples: int) -> str:
    """For a launch that an index outside an array has ended. `progress` is as it left it."""
    origin, span = launcher.experiment.domain.origin, progress.span
    suspects = range(span.begin, span.end) if span.tiles else range(probe_samples)
    number = _first_to_fail(launcher, slot, suspects)
    if fault := trace_sample(launcher, slot, number).fault:
        return f"sample {origin + number}: {fault}."
    return (
        f"{describe_stray(progress.stray, launcher)}. That happened in a sample from "
        f"{origin + suspects[0]} to {origin + suspects[-1]}, {_NOT_REPEATED}."
    )
