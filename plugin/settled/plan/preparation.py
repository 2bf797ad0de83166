"""Runs a Python model's `prepare` for each point, and keeps its results by content."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from settled.errors import SettledError, suggestion
from settled.modelling.python_file import users_code
from settled.modelling.python_model import PythonModel
from settled.modelling.signature import Kind, Slot, kind_of_value, widened
from settled.plan.array_names import is_held
from settled.plan.arrays import Arrays
from settled.plan.chunk import Point
from settled.plan.values import Value
from settled.translator.scalars import DTYPES, Type

_ROUNDING = 1e-11


@dataclass(frozen=True)
class Earlier:
    """What `prepare` gave for the last run in the same folder."""

    prepared: dict[str, dict[str, Value]]
    arrays: Arrays

    def values(self, key: str) -> dict[str, Any]:
        stored = self.prepared.get(key, {}).items()
        return {name: self.arrays.peek(x) if is_held(str(x)) else x for name, x in stored}


def _checked(name: str, value: object, slots: Mapping[str, Slot]) -> Any:
    if name not in slots:
        raise SettledError(
            f"`prepare` gave `{name}`, which is no argument of the model. "
            + suggestion(str(name), slots)
        )
    if isinstance(value, str):
        return value
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.name not in DTYPES or np.ma.is_masked(value):
        raise SettledError(
            f"`prepare` gave a {type(value).__name__} as `{name}`. Give a number, a string, or a "
            "dense array of numbers."
        )
    if not np.isfinite(array).all():
        raise SettledError(f"`prepare` gave a NaN or an infinity in `{name}`. Give finite numbers.")
    return array if array.ndim else array.item()


def _is_same_but_for_rounding(new: dict[str, Any], old: dict[str, Any]) -> bool:
    def close(a: Any, b: Any) -> bool:
        if np.shape(a) != np.shape(b) or np.asarray(a).dtype != np.asarray(b).dtype:
            return False
        if np.asarray(a).dtype.kind != "f":
            return bool(np.all(a == b))
        return bool(np.allclose(a, b, rtol=_ROUNDING, atol=0))

    return new.keys() == old.keys() and all(close(new[name], old[name]) for name in new)


def _call(
    prepare: Callable[..., Any], model: PythonModel, point: Point, arrays: Arrays
) -> Mapping[str, object]:
    given: dict[str, Any] = {name: point.values[name] for name in model.prepare_takes}
    for name, value in given.items():
        if (parameter := model.declaration.params[name]).is_array:
            given[name] = arrays.load(name, parameter, value).copy()
        elif inspect.signature(prepare).parameters[name].annotation in (Path, "Path"):
            given[name] = Path(value)
    with users_code(f"`prepare` at {point}"):
        found = prepare(**given)
    if not isinstance(found, Mapping) or not found:
        raise SettledError("`prepare` must return a dict, whose keys are arguments of the model.")
    return found


def prepare_points(
    prepare: Callable[..., Any],
    model: PythonModel,
    slots: Mapping[str, Slot],
    points: list[Point],
    arrays: Arrays,
    earlier: Earlier | None,
) -> dict[str, dict[str, Any]]:
    """The results for each distinct input. `slots` are the model's."""
    results = {}
    for key, point in {model.preparation_key(point.values): point for point in points}.items():
        given = _call(prepare, model, point, arrays)
        found = {name: _checked(name, value, slots) for name, value in given.items()}
        # Another machine's libraries round differently, which would make all stored work useless.
        stored = earlier.values(key) if earlier else {}
        results[key] = stored if _is_same_but_for_rounding(found, stored) else found
    return results


def kinds_prepared(
    results: list[dict[str, Any]], slots: Mapping[str, Slot], real: Type
) -> dict[str, Kind]:
    kinds = {}
    for name in dict.fromkeys(name for found in results for name in found):
        each = [kind_of_value(found[name], real) for found in results if name in found]
        if len(each) < len(results) or len({(kind.rank, kind.text) for kind in each}) > 1:
            raise SettledError(f"`prepare` must give `{name}` at every point, and with one rank.")
        kinds[name] = kind = reduce(lambda a, b: widened(a, b, real), each)
        wish = slots[name].annotated
        if wish and wish.type and kind.type and (wish.rank is None) == bool(kind.rank):
            kinds[name] = Kind(wish.type, kind.rank)
    return kinds
