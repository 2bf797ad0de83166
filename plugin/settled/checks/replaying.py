"""Runs one sample again: in a debug build, and a Python model's also in CPython."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from settled.engines.native.backends.cpu import CpuBackend, CpuKernel
from settled.engines.native.compiling.cxx import Build
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import Trace, trace_sample
from settled.errors import SettledError, suggestion
from settled.frontends.python.model import PythonModel
from settled.frontends.python.original import Original
from settled.frontends.python.translator.reading.revival import revive
from settled.frontends.python.translator.tape import Tape, TapeGenerator
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk, Point
from settled.spec.points.values import typed_value
from settled.spec.text.scalars import whole_number
from settled.studies.resolved import Sweep

_EVENT_CAPACITY = 1 << 20
_HEAR_VARIANT = ctypes.CFUNCTYPE(None, ctypes.c_int)
_HEAR_DRAW = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_bool, ctypes.c_longlong, ctypes.c_double)
_ROUNDING = {"float64": 1e-6, "float32": 1e-2}


def _matches(sweep: Sweep, wishes: Mapping[str, Any], place: str) -> list[Point]:
    points, params = sweep.points, sweep.model.declaration.params
    for name, given in wishes.items():
        if name == "label":
            points = [point for point in points if point.label == str(given)]
            continue
        if name not in params:
            raise SettledError(f"{place} {name}: write NAME=VALUE. {suggestion(name, params)}")
        value = typed_value(params[name], given, f"{place} {name}")
        points = [point for point in points if point.values[name] == value]
    return points


def pick_chunk(
    sweeps: list[Sweep], wishes: Mapping[str, Any], seed: int | None, dashes: str = ""
) -> tuple[Sweep, Chunk]:
    """`dashes` go before the options' names in a message."""
    place = f"{dashes}point"
    points = {p.key: p.values for sweep in sweeps for p in _matches(sweep, wishes, place)}
    if not points:
        raise SettledError(
            f"{place} matches none of the sweep's points, such as {sweeps[0].points[0]}."
        )
    if len(points) > 1:
        first, *others = points.values()
        differing = [name for name in first if any(each[name] != first[name] for each in others)]
        how = "Repeat --point for each" if dashes else "Give each in `point`"
        raise SettledError(
            f"{place} matches {len(points)} points. They differ in: {', '.join(differing)}. {how}."
        )
    for sweep in sweeps:
        for chunk in sweep.chunks:
            if chunk.point.key in points and seed in (None, chunk.seed):
                return sweep, chunk
    raise SettledError(f"{dashes}seed: the sweep has no seed {seed}.")


def sample_index(experiment: Experiment, given: object, dashes: str = "") -> int:
    try:
        index = whole_number(given)
    except ValueError as error:
        raise SettledError(f"{dashes}sample: {error}.") from None
    if not 0 <= index - experiment.domain.origin < (experiment.domain.size or 2**63):
        raise SettledError(f"{dashes}sample: {index} is outside this sweep's range.")
    return index


@dataclass(frozen=True)
class Replay:
    index: int
    trace: Trace
    tapes: dict[int, Tape]  # by variant, of those that have run
    rng: TapeGenerator

    @property
    def tape(self) -> Tape:
        """Of the variant that failed, or else of the point's own."""
        return self.tapes[self.trace.variant]


class Replayer:
    def __init__(
        self,
        experiment: Experiment,
        stop: StopRule,
        chunk: Chunk,
        original: Original | None = None,
        build: Build = "debug",
    ) -> None:
        """Without the `original`, a Python model is made a function again from its capsule."""
        if experiment.math == "fast":
            note("warning", "with math: fast, the CPU's values differ slightly from a GPU's.")
        self._experiment, self._point, self._original = experiment, chunk.point, original
        self._launcher = Launcher(
            CpuBackend(1, build), experiment, stop, [chunk], Execution(event_buffer=_EVENT_CAPACITY)
        )
        self.tallies = {each.name: each.extents for each in self._launcher.shape.tallies}

    def in_kernel(self, index: int) -> Replay:
        tapes, kernel = defaultdict[int, Tape](Tape), self._launcher.kernel
        assert isinstance(kernel, CpuKernel)
        tape = tapes[0]

        def begin_variant(variant: int) -> None:
            nonlocal tape
            tape = tapes[variant]

        listeners = {
            "settled_hear_draw": _HEAR_DRAW(lambda *draw: tape.hear(*draw)),
            "settled_hear_variant": _HEAR_VARIANT(begin_variant),
        }
        slots = [ctypes.c_void_p.in_dll(kernel.library, name) for name in listeners]
        for slot, listener in zip(slots, listeners.values(), strict=True):
            slot.value = ctypes.cast(listener, ctypes.c_void_p).value
        try:
            trace = trace_sample(self._launcher, 0, index - self._experiment.domain.origin)
        finally:
            for slot in slots:
                slot.value = None
        return Replay(index, trace, tapes, TapeGenerator(tapes[trace.variant], index, self.tallies))

    def in_python(self, replay: Replay) -> Any:
        """What the function returns. Its exceptions pass, so that a debugger can have them."""
        model = self._experiment.model
        assert isinstance(model, PythonModel)
        with (self._original or Original(revive(model.functions))).ready() as function:
            return self.call(function, replay.rng, replay.trace.variant)

    @cached_property
    def _arguments(self) -> list[dict[str, Any]]:
        """By variant."""
        experiment, model = self._experiment, self._experiment.model
        assert isinstance(model, PythonModel)
        params = model.kernel_declaration.params

        def typed(name: str, value: Any) -> Any:
            if params[name].is_array:
                return experiment.arrays.load(name, params[name], value)
            type = model.arguments[name]
            return np.dtype(type.dtype).type(value) if type and not type.python else value

        runs = experiment.kernel_values(self._point)
        return [{name: typed(name, values[name]) for name in model.arguments} for values in runs]

    def call(self, function: FunctionType, rng: TapeGenerator, variant: int) -> Any:
        arguments = dict(self._arguments[variant])
        by_place = function.__code__.co_varnames[1 : function.__code__.co_posonlyargcount]
        result = function(rng, *(arguments.pop(n) for n in by_place if n in arguments), **arguments)
        return self._up_to_step(result, rng) if self._experiment.layout.forgets else result

    def outputs_of(self, trace: Trace, variant: int) -> dict[str, float]:
        """Those of one run, under the function's own names."""
        prefixes = tuple(f"{name}." for name in self._experiment.declaration.variants)
        if not variant:
            return {n: x for n, x in trace.outputs.items() if not n.startswith(prefixes)}
        own = prefixes[variant - 1]
        return {n.removeprefix(own): x for n, x in trace.outputs.items() if n.startswith(own)}

    def _up_to_step(self, steps: Iterator[Any], rng: TapeGenerator) -> Any:
        chain, last = self._experiment.layout.seat(rng.index)
        for step in range(last + 1):
            rng.index = self._experiment.layout.sample_at(chain, step)
            outputs = next(steps)
        return outputs

    def warn_of_differences(self, replay: Replay, result: Any) -> None:
        model = self._experiment.model
        assert isinstance(model, PythonModel)
        found, expected = flat_outputs(result), self.outputs_of(replay.trace, 0)
        rounding = _ROUNDING[model.options.precision]
        apart = [
            f"`{name}` is {found.get(name, 0)} here, and {value} in the kernel"
            for name, value in expected.items()
            if not np.isclose(found.get(name, 0), value, rounding, rounding, equal_nan=True)
        ]
        if replay.trace.fault:
            note("warning", f"in the kernel this sample fails: {replay.trace.fault}.")
        elif apart:
            note(
                "warning",
                f"{apart[0]}. That may be rounding; `settled check` looks for other causes.",
            )


def flat_outputs(result: Any) -> dict[str, float]:
    """By the names of the components."""
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif is_dataclass(result):
        result = {each.name: getattr(result, each.name) for each in fields(result)}
    elif isinstance(result, tuple):
        result = {f"value_{place}": value for place, value in enumerate(result)}
    named = result if isinstance(result, dict) else {} if result is None else {"value": result}
    real = {}
    for name, value in named.items():
        if isinstance(value, str):
            real[f"{name}={str.__str__(value)}"] = 1
        elif isinstance(value, Enum) and not isinstance(value, int | float):
            real[f"{name}={value!s}"] = 1
        elif np.iscomplexobj(value):
            real |= {f"{name}_real": value.real, f"{name}_imag": value.imag}
        else:
            real[name] = value
    return {
        f"{name}[{place}]" if np.ndim(value) else str(name): item
        for name, value in real.items()
        for place, item in enumerate(np.asarray(value, float).ravel().tolist())
    }
