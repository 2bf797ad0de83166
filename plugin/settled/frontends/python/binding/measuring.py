"""Finds the lengths of array outputs that only running the function shows, by calls in CPython.

A list that a `while` loop fills is such an output. The kernel checks each sample against them.
"""

import io
import random
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import islice
from types import FunctionType

import numpy as np

from settled.frontends.python.calling import (
    call_with,
    outputs_by_name,
    own_objects,
    python_arguments,
)
from settled.frontends.python.model import TranslatedModel
from settled.frontends.python.redirection import Generators
from settled.frontends.python.translator.reading.revival import GIVEN, revive
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point

_MOST_CALLS, _SECONDS = 16, 1.0  # at the first point, to see whether the lengths vary

Lengths = dict[str, int]


@contextmanager
def _unnoticed() -> Iterator[None]:
    """What the function prints is dropped, and the user's generators keep their states."""
    states, silence = (np.random.get_state(), random.getstate()), io.StringIO()
    try:
        with (
            redirect_stdout(silence),
            redirect_stderr(silence),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


def _generators(seed: int) -> Generators:
    return {
        "Generator": np.random.default_rng(seed),
        "RandomState": np.random.RandomState(seed),
        "Random": random.Random(seed),
    }


class _Measurer:
    """It calls a copy of the function, so the user's own globals stay as they are."""

    def __init__(self, model: TranslatedModel, arrays: Arrays) -> None:
        self._model, self._arrays = model, arrays
        self._functions: dict[str, FunctionType] = {}

    def lengths(self, point: Point, seed: int = 0) -> Lengths:
        values = {**point.values, **self._model.prepared_at(point.values)}
        arguments = python_arguments(self._model, values, self._arrays)
        if (key := self._model.capsule_key(values)) not in self._functions:
            self._functions[key] = revive(self._model.functions_at(values))
        function = self._functions[key]
        arguments |= own_objects(
            vars(function)[GIVEN], self._model.functions_at(values)[0].copied, {}
        )
        np.random.seed(seed)
        random.seed(seed)
        result = call_with(function, self._model.handover, _generators(seed), seed, arguments)
        return {name: int(np.size(x)) for name, x in outputs_by_name(result).items() if np.ndim(x)}

    def repeated(self, point: Point) -> Iterator[Lengths]:
        started = time.monotonic()
        for seed in range(_MOST_CALLS):
            yield self.lengths(point, seed)
            if seed and time.monotonic() - started > _SECONDS:
                return


def with_measured_lengths(
    model: TranslatedModel, points: list[Point], arrays: Arrays, solved: str | None
) -> TranslatedModel | None:
    """None if the lengths vary from sample to sample, or if a call fails."""
    try:
        with _unnoticed():
            measurer = _Measurer(model, arrays)
            first = next(calls := measurer.repeated(points[0]))
            if any(each != first for each in calls):
                return None
            found = [first, *map(measurer.lengths, islice(points, 1, None))]
    except Exception:  # CPython's own run will show it
        return None
    is_one = all(each == first for each in found)
    names = () if is_one else tuple(name for name in points[0].values if name != solved)
    model = replace(model, measured_by=names)
    keys = (model.measurement_key(point.values) for point in points)
    return replace(model, measured=dict(zip(keys, found, strict=True)))
