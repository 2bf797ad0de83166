"""Runs a Python model's `prepare` for each point, and keeps its results by content."""

import typing
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError, suggestion
from settled.frontends.python.binding.signature import (
    Kind,
    Slot,
    common_kind,
    kind_of_value,
    slots_of,
)
from settled.frontends.python.model import TranslatedModel
from settled.frontends.python.model_file import users_code
from settled.frontends.python.translator.scalars import DTYPES, Type
from settled.spec.config.python_arrays import (
    LABELLED_SERIES,
    SERIES,
    class_of,
    refuse_unlike_numbers,
)
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.values import Value

HOST_REAL = Type("float64", python=True)  # `prepare` runs in CPython, whatever the precision


class Result(NamedTuple):
    value: Value  # an array by its name
    kind: Kind


Results = dict[str, Result]


def _checked(name: str, value: object, slots: Mapping[str, Slot]) -> Any:
    if name not in slots:
        raise SettledError(
            f"`prepare` gave `{name}`, which is no argument of the model. "
            + suggestion(str(name), slots)
        )
    if isinstance(value, str):
        return str(value)
    refuse_unlike_numbers(value, f"`prepare`'s result `{name}`")
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.name not in DTYPES:
        raise SettledError(
            f"`prepare` gave a {type(value).__name__} as `{name}`, which a kernel cannot hold."
        )
    if not np.isfinite(array).all():
        raise SettledError(f"`prepare` gave a NaN or an infinity in `{name}`.")
    return array if array.ndim else array.item()


def _in_own_class(name: str, array: NDArray[Any], annotation: Any, classes: Collection[str]) -> Any:
    """An argument of `prepare`, as it is annotated, or else as the Series that it came as."""
    wanted = typing.get_origin(annotation) or annotation
    if wanted in (list, tuple):
        return wanted(array.tolist())
    if wanted in (np.ndarray, NDArray) or not {SERIES, LABELLED_SERIES} & set(classes):
        return array
    if set(classes) != {SERIES}:
        raise SettledError(f"`{name}` would reach `prepare` without its labels.")
    return import_module("pandas").Series(array)


class Preparation:
    """Calls it once for each distinct set of arguments. `slots` are the model's."""

    def __init__(
        self,
        prepare: Callable[..., Any],
        slots: Mapping[str, Slot],
        real: Type,
        check_constants: Callable[[], None],
    ) -> None:
        self._prepare, self._slots, self._real = prepare, slots, real
        self._check_constants = check_constants
        self._results: dict[str, Results] = {}
        self.takes = slots_of(prepare, HOST_REAL)
        self.classes: dict[str, set[str]] = {}  # of its results, by name

    def results(
        self, model: TranslatedModel, points: list[Point], arrays: Arrays
    ) -> dict[str, Results]:
        """By the model's preparation_key()."""
        taken = (model.declaration.params[name] for name in model.prepare_takes)
        types = " ".join(each.type for each in taken if each.is_array)  # which the key lacks
        distinct = {model.preparation_key(point.values): point for point in points}
        for key, point in distinct.items():
            if types + key not in self._results:
                self._results[types + key] = self._call(model, point, arrays)
                if len(self._results) == 1:
                    self._check_constants()
        self._check_constants()
        return {key: self._results[types + key] for key in distinct}

    def _call(self, model: TranslatedModel, point: Point, arrays: Arrays) -> Results:
        given: dict[str, Any] = {name: point.values[name] for name in model.prepare_takes}
        for name, value in given.items():
            annotation = self.takes[name].annotation
            if (parameter := model.declaration.params[name]).is_array:
                array = arrays.load(name, parameter, value).copy()
                given[name] = _in_own_class(name, array, annotation, arrays.classes.get(name, ()))
            elif annotation in (Path, "Path"):
                given[name] = Path(value)
        with users_code(f"`prepare` at {point}"):
            found = self._prepare(**given)
        if not isinstance(found, Mapping) or not found:
            raise SettledError(
                "`prepare` must return a dict, whose keys are arguments of the model."
            )
        return {name: self._kept(name, value, arrays) for name, value in found.items()}

    def _kept(self, name: str, given: Any, arrays: Arrays) -> Result:
        """Now, since the next call may fill the same array again."""
        kind = kind_of_value(value := _checked(name, given, self._slots), self._real)
        own_class = class_of(given, f"`prepare`'s result `{name}`")
        self.classes.setdefault(name, set()).add(own_class)
        return Result(arrays.hold(value) if kind.rank else value, kind)

    def kinds(self, results: list[Results]) -> dict[str, Kind]:
        kinds = {}
        for name in dict.fromkeys(name for found in results for name in found):
            each = [found[name].kind for found in results if name in found]
            if len(each) < len(results) or len({(kind.rank, kind.text) for kind in each}) > 1:
                raise SettledError(
                    f"`prepare` must give `{name}` at every point, and with one rank."
                )
            kinds[name] = kind = common_kind(each, self._real)
            wish = self._slots[name].annotated
            if wish and wish.type and kind.type and (wish.rank is None) == bool(kind.rank):
                kinds[name] = Kind(wish.type, kind.rank)
        return kinds
