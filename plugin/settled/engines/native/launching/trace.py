"""Runs one sample again, to see what it did."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.abi import AMONG_AXES, AMONG_ITEMS, Cause, Mode, Progress, Stray
from settled.engines.native.launching.launcher import Launcher
from settled.frontends.cpp.compiled import compiled
from settled.spec.declaration.parts import MAX_TALLY_RANK
from settled.spec.declaration.shape import Component
from settled.spec.declaration.tail_bins import LARGEST_WEIGHT
from settled.stats.moments import LARGEST_OUTPUT


@dataclass(frozen=True)
class Trace:
    outputs: dict[str, float]  # none if the sample was cut short
    events: NDArray[Any]  # as many as the buffer holds
    event_count: int
    fault: str | None
    variant: int  # in which it failed, counted from one; or zero
    check: int | None  # which of a translation's faults it is


def _bad_output(component: Component, value: float, can_skip: bool) -> str:
    if not math.isfinite(value):
        is_scalar = component.index is None
        mean = f"derive `{component} / seen`" if is_scalar else "divide the two means"
        return (
            f"the output `{component}` is {'NaN' if math.isnan(value) else 'infinite'}, and a mean "
            "needs a number from every sample. If some samples are meant to have none, give 0 "
            f"there, add a bool output `seen` that is true in the others, and {mean}"
        ) + ". Or set `on_error: skip` to leave such samples out, which runs in CPython" * can_skip
    if component.output.range:
        return (
            f"the output `{component}` is {value:.9g}, outside its declared range "
            f"{list(component.output.range)}"
        )
    return (
        f"the output `{component}` is {value:.9g}; beyond {LARGEST_OUTPUT:g} its fourth moment "
        "overflows. If the value is right, rescale the output"
    )


def describe_stray(stray: Stray, launcher: Launcher) -> str:
    names = dict(enumerate(launcher.experiment.declaration.array_params, 1))
    name = f"`{names[stray.array]}`" if stray.array in names else "the model's own `Array`"
    if stray.axis == AMONG_AXES:
        return f"an array parameter has no axis {stray.index}: {name} has rank {stray.length}"
    if stray.axis == AMONG_ITEMS:
        return f"index {stray.index} is outside an array parameter: {name} has size {stray.length}"
    return (
        f"index {stray.index} is outside axis {stray.axis} of an array parameter: {name} has "
        f"length {stray.length} there"
    )


def _describe(progress: Progress, launcher: Launcher) -> str | None:
    if progress.abandoned:
        return describe_stray(progress.stray, launcher)
    shape, model = launcher.shape, compiled(launcher.experiment.model).at(launcher.flavour)
    declaration = model.declaration
    subject, value = progress.fault_subject, progress.fault_value
    match Cause(progress.fault_cause):
        case Cause.model:
            return str(progress.fault_text.decode(errors="replace")) or "the model called fail()"
        case Cause.python:
            return model.fault_text(progress.fault_variant, subject, value)
        case Cause.output:
            return _bad_output(
                shape.components[subject], value, launcher.experiment.model.falls_back
            )
        case Cause.tally_index:
            tally, axis = shape.tallies[subject // MAX_TALLY_RANK], subject % MAX_TALLY_RANK
            return (
                f"index {value:.0f} is out of bounds on axis {axis} of the tally `{tally.name}`, "
                f"whose shape is {list(tally.extents)}{model.where_tallied(tally.name)}"
            )
        case Cause.tally_weight:
            tally = shape.tallies[subject]
            return (
                f"the weight {value:.9g} overflows the tally `{tally.name}`, which takes "
                "finite weights "
                f"under {tally.resolution * 2**62:.3g}; raise its `resolution` for larger ones"
                + model.where_tallied(tally.name)
            )
        case Cause.tail_weight:
            return (
                f"the weight of `{shape.components[subject]}` is {value:.9g}, and quantile() and "
                f"tail_mean() take weights from 0 to {LARGEST_WEIGHT:.2g}"
            )
        case Cause.max_steps:
            return f"it has not ended after max_steps ({declaration.max_steps}) steps" + (
                " for each of its runs" * bool(declaration.variants)
            )
        case Cause.max_updates:
            return (
                f"its tasks have not settled after max_updates ({declaration.max_updates}) updates "
                "each"
            )
        case Cause.task_number:
            return "an update pushed a task that does not exist"
    return None


def trace_sample(launcher: Launcher, slot: int, number: int) -> Trace:
    progress = Progress()
    launcher.run_alone(slot, progress, 1, mode=Mode.trace, emit_from=number, emit_to=number + 1)
    values = launcher.read([slot], "traced", np.float64)[0].tolist()
    held = min(progress.appended, launcher.event_capacity)
    outputs = dict(zip(map(str, launcher.shape.components), values, strict=True))
    fault = _describe(progress, launcher)
    if fault and progress.fault_variant:
        name = list(launcher.experiment.declaration.variants)[progress.fault_variant - 1]
        fault = f"in the variant `{name}`, {fault}"
    return Trace(
        outputs={} if progress.abandoned else outputs,
        events=launcher.read([slot], "events", launcher.event_dtype, held)[0],
        event_count=progress.appended,
        fault=fault,
        variant=progress.fault_variant,
        check=progress.fault_subject if progress.fault_cause == Cause.python else None,
    )
