"""Finds the first sample that failed in a launch, and says why."""

from settled.engines.native.abi import NONE, Mode, Progress
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import describe_stray, trace_sample

_NOT_REPEATED = "but not when repeated; look for uninitialised variables"


def _named(launcher: Launcher, number: int) -> str:
    layout, name = (
        launcher.experiment.layout,
        f"sample {launcher.experiment.domain.origin + number}",
    )
    if not layout.forgets:
        return name
    chain, step = layout.seat(number)
    return f"{name} (step {step} of chain {chain})"


def _has_failed(progress: Progress) -> bool:
    return bool(progress.abandoned or progress.first_fault != NONE)


def _first_to_fail(launcher: Launcher, slot: int, suspects: range) -> int:
    """By bisection, which draws them about once more. It spares the sampling loop any records."""
    first, end = suspects.start, suspects.stop
    while end - first > 1:
        middle = (first + end) // 2
        again = Progress(samples=launcher.experiment.layout.tile_start(first))
        launcher.run_alone(slot, again, middle - again.samples, mode=Mode.redraw, end=middle)
        first, end = (first, middle) if _has_failed(again) else (middle, end)
    return first


def fault_of(launcher: Launcher, slot: int, progress: Progress, probe_samples: int) -> str | None:
    """`progress` is as the launch left it."""
    if not _has_failed(progress):
        return None
    origin, span = launcher.experiment.domain.origin, progress.span
    if not progress.abandoned:
        fault = trace_sample(launcher, slot, progress.first_fault).fault
        return (
            f"{_named(launcher, progress.first_fault)}: {fault or f'it failed, {_NOT_REPEATED}'}."
        )
    suspects = range(span.begin, span.end) if span.tiles else range(probe_samples)
    if launcher.experiment.layout.forgets:  # their steps cannot be drawn again
        return f"a step of a chain: {describe_stray(progress.stray, launcher)}."
    number = _first_to_fail(launcher, slot, suspects)
    if fault := trace_sample(launcher, slot, number).fault:
        return f"{_named(launcher, number)}: {fault}."
    return (
        f"{describe_stray(progress.stray, launcher)}. That happened in a sample from "
        f"{origin + suspects[0]} to {origin + suspects[-1]}, {_NOT_REPEATED}."
    )
