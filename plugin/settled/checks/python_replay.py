"""Runs one sample of a Python model again in CPython, on the draws that its kernel makes."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from types import FunctionType
from typing import Any

import numpy as np

from settled.checks.replaying import Replay, Replayer
from settled.engines.native.backends.cpu import CpuKernel
from settled.engines.native.launching.trace import Trace
from settled.errors import SettledError
from settled.frontends.python.calling import (
    call_with,
    outputs_by_name,
    own_objects,
    python_arguments,
)
from settled.frontends.python.model import translated
from settled.frontends.python.model_file import users_code
from settled.frontends.python.original import Original
from settled.frontends.python.redirection import Generators, Redirection
from settled.frontends.python.translator.reading.capsule import Source
from settled.frontends.python.translator.reading.revival import GIVEN, revive
from settled.frontends.python.translator.tape import Tape, TapeGenerator
from settled.frontends.python.translator.tape_kinds import generators_beside
from settled.notes import note

_HEAR_VARIANT = ctypes.CFUNCTYPE(None, ctypes.c_int)
_HEAR_DRAW = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_bool, ctypes.c_longlong, ctypes.c_double)
_SEED = 1  # whatever is seeded with it draws from the tape
_ROUNDING = {"float64": 1e-6, "float32": 1e-2}
_TOO_DEEP = (
    "this sample passes CPython's recursion limit, which a kernel lacks. "
    "`sys.setrecursionlimit` raises the limit."
)


@dataclass(frozen=True)
class TapedReplay(Replay):
    tapes: dict[int, Tape]  # by variant, of those that have run
    rng: TapeGenerator

    @property
    def tape(self) -> Tape:
        """Of the variant that failed, or else of the point's own."""
        return self.tapes[self.trace.variant]


class PythonReplayer(Replayer):
    @cached_property
    def tallies(self) -> dict[str, tuple[int, ...]]:
        return {each.name: each.extents for each in self._launcher.shape.tallies}

    def in_kernel(self, index: int) -> TapedReplay:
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
            trace = super().in_kernel(index).trace
        finally:
            for slot in slots:
                slot.value = None
        rng = TapeGenerator(tapes[trace.variant], index, self.tallies)
        return TapedReplay(index, trace, tapes, rng)

    def result(self, replay: TapedReplay) -> Any:
        try:
            result = self.in_python(replay)
        except RecursionError as error:
            if not replay.trace.fault:
                error.add_note(_TOO_DEEP)
            raise
        self._warn_of_differences(replay, result)
        return result

    def remark_on(self, replay: TapedReplay) -> None:
        try:
            with users_code("in CPython, the sample"):
                result = self.in_python(replay)
        except SettledError as error:
            if isinstance(error.__context__, RecursionError) and not replay.trace.fault:
                note("info", _TOO_DEEP)
            else:
                note("info" if replay.trace.fault else "warning", str(error))
        else:
            if not replay.trace.fault:
                self._warn_of_differences(replay, result)

    def in_python(self, replay: TapedReplay) -> Any:
        """What the function returns. Its exceptions pass, so that a debugger can have them.

        Without the user's own function, the model is made a function again from its capsule.
        """
        model = translated(self._experiment.model)
        original = model.original or Original(revive(self.functions(replay.trace.variant)))
        with original.ready() as function:
            return self.call(function, generators_beside(replay.rng), replay.trace.variant)

    @cached_property
    def _arguments(self) -> list[dict[str, Any]]:
        """By variant."""
        experiment, model = self._experiment, translated(self._experiment.model)
        runs = experiment.kernel_values(self._point)
        return [python_arguments(model, values, experiment.arrays) for values in runs]

    def functions(self, variant: int) -> list[Source]:
        model = translated(self._experiment.model)
        return (
            model.functions_at(self._arguments[variant]) if model.capsules else model.used_functions
        )

    @cached_property
    def _surroundings(self) -> Callable[[FunctionType, int], tuple[Redirection, dict[str, Any]]]:
        """With the objects among the arguments, which for a revived function are its own."""
        original, arguments = translated(self._experiment.model).original, self._arguments

        def of(function: FunctionType, variant: int) -> tuple[Redirection, dict[str, Any]]:
            if (objects := vars(function).get(GIVEN)) is None:
                named = original.objects if original else {}
                objects = {name: each[arguments[variant][name]] for name, each in named.items()}
            return Redirection(function, objects), objects

        return cache(of)

    def call(self, function: FunctionType, generators: Generators, variant: int) -> Any:
        handover, arguments = translated(self._experiment.model).handover, self._arguments[variant]
        redirection, objects = self._surroundings(function, variant)
        with redirection.to(generators):
            if objects:
                copied = self.functions(variant)[0].copied
                arguments = arguments | own_objects(objects, copied, generators)
            result = call_with(function, handover, generators, _SEED, arguments)
            is_chain = isinstance(result, Generator)
            return self._up_to_step(result, generators["Generator"]) if is_chain else result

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

    def _warn_of_differences(self, replay: TapedReplay, result: Any) -> None:
        model = translated(self._experiment.model)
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
            advice = "That may be rounding; `settled check` looks for other causes."
            note("warning", f"{apart[0]}. {advice}")


def flat_outputs(result: Any) -> dict[str, float]:
    """By the names of the components."""
    return {
        f"{name}[{place}]" if np.ndim(value) else name: item
        for name, value in outputs_by_name(result).items()
        for place, item in enumerate(np.asarray(value, float).ravel().tolist())
    }
