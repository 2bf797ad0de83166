"""A config that holds Python's objects, as the JSON that a file would hold."""

import json
import os
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from enum import EnumType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.spec.config.overrides import merged
from settled.spec.config.python_arrays import class_of, refuse_unlike_numbers
from settled.spec.config.schema import MAX_CHUNKS
from settled.spec.points.arrays import Arrays
from settled.spec.points.naming import short_name
from settled.spec.tables.rows import INDEX
from settled.spec.tables.sheets import too_many_rows
from settled.spec.tables.table_header import LABEL, UNNAMED

Hold = Callable[[NDArray[Any]], str]

_LONGEST_LISTED = 16  # of the arrays that show in the tables item by item
_ARRAYS = np.ndarray | pd.Series | pd.Index | pd.DataFrame


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        if value[MAX_CHUNKS:]:
            raise SettledError(f"{value} has more than the limit of {MAX_CHUNKS:,} values.")
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise SettledError(f"a config cannot hold a {type(value).__name__}.")


def _means_its_list(array: NDArray[Any]) -> bool:
    short = array.ndim == 1 and array.size <= _LONGEST_LISTED and array.dtype.kind != "b"
    return short and not np.signbit(array[array == 0]).any()


@dataclass(frozen=True)
class _Values:
    """Makes JSON of parameters' values. An array stays a list only where that means the same."""

    hold: Hold

    def one(self, name: str, given: Any, place: str) -> Any:
        if not isinstance(given, int | float | str):
            refuse_unlike_numbers(given, place)
        if not isinstance(given, _ARRAYS):
            return given
        array = np.asarray(given)
        listed = array.ndim == 0 or array.dtype.kind not in "biuf" or _means_its_list(array)
        return array.tolist() if listed else self.hold(array)

    def by_name(self, given: Any, place: str) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {
            name: value if name in (LABEL, INDEX) else self.one(name, value, f"{place}{name}")
            for name, value in given.items()
        }

    def axis(self, name: str, given: Any) -> Any:
        _refuse_long(given, place := f"sweep.{name}")
        if isinstance(given, Mapping) or given is None:  # a grid, or no axis
            return given
        if (items := self.items(given, place)) is None:
            return self.one(name, given, place)
        return [self.one(name, item, f"{place}: a value") for item in items]

    def items(self, axis: Any, place: str) -> Collection[Any] | None:
        """None if it is one value."""
        if hasattr(axis, "__array__") and np.ndim(axis):
            refuse_unlike_numbers(axis, place)
            array = np.asanyarray(axis)
            return list(array.tolist() if array.ndim == 1 else array)
        if isinstance(axis, Set):
            return sorted(axis, key=short_name) if isinstance(axis, set | frozenset) else axis
        if isinstance(axis, Iterator):
            raise SettledError(f"{place}: a {type(axis).__name__} is read only once. Give a list.")
        is_listed = isinstance(axis, list | tuple | ValuesView | EnumType)
        return _plain(axis) if isinstance(axis, range) else list(axis) if is_listed else None


@dataclass(frozen=True)
class _AnyValues(_Values):
    """For a Python model, which can take any object if CPython runs it."""

    arrays: Arrays

    def one(self, name: str, given: Any, place: str) -> Any:
        originals, spelt = self.arrays.originals, given
        try:
            _refuse_words(given)
            if type(given) not in (int, float, bool, str):
                spelt = json.loads(_dumped(super().one(name, given, place), _refuse_mapping))
            self.arrays.classes.setdefault(name, set()).add(class_of(given, place))
            if isinstance(spelt, dict):
                _refuse_mapping(spelt)
            if isinstance(spelt, list) and dict in map(type, spelt):
                raise SettledError(f"{place} holds a dict.")
        except (SettledError, ValueError) as error:
            obstacle = f"{place} is a {type(given).__name__}." if place not in str(error) else error
            return originals.word_for(name, given, str(obstacle))
        if originals.keep(name, given, spelt):
            return spelt
        return originals.word_for(name, given, f"{place} differs from another only in its type.")

    def items(self, axis: Any, place: str) -> Collection[Any] | None:
        if isinstance(axis, pd.Series | pd.Index) and axis.dtype.kind in "mM":
            return list(axis)
        return super().items(axis, place)


class _Wishes(_Values):
    """For picking among a sweep's points, which know an object by its name."""

    def one(self, name: str, given: Any, place: str) -> Any:
        try:
            return json.loads(_dumped(super().one(name, given, place), _refuse_mapping))
        except (SettledError, ValueError):
            return short_name(given)


def _refuse_words(value: object) -> None:
    """YAML would take long over a word list."""
    if isinstance(value, list | tuple) and any(type(x) is str for x in value[_LONGEST_LISTED:]):
        raise SettledError("a compiled model takes no list of strings.")


def _refuse_mapping(value: Any) -> Any:
    """A graph's view or the like, which may be huge."""
    if isinstance(value, Mapping):
        raise SettledError("a compiled model takes no mapping.")
    return _plain(value)


def _refuse_long(given: Any, place: str) -> None:
    """Now, because writing it out would take minutes."""
    has_rows = isinstance(given, list | tuple) or (isinstance(given, _ARRAYS) and given.ndim)
    if has_rows and len(given) > MAX_CHUNKS:
        raise too_many_rows(place)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A missing value is an empty cell."""
    for name in table.columns[table.columns.duplicated()]:
        raise SettledError(f"points: the column `{name}` appears twice.")
    return [
        {name: cell for name, cell in row.items() if pd.isna(cell) is not True}
        for row in table.to_dict("records")
    ]


def _rows(table: pd.DataFrame, fallbacks: Container[str]) -> list[dict[Any, Any]]:
    for name in table.columns[table.isna().all().to_numpy() & bool(len(table))]:
        # No row would mention it, so it would quietly become the model's default.
        if not (name in fallbacks or name == LABEL or UNNAMED.fullmatch(str(name))):
            raise SettledError(
                f"points: the column `{name}` has no value. Fill it in, or give a fallback under "
                "`params`."
            )
    if LABEL in table.index.names and LABEL not in table:
        table = table.reset_index(LABEL)
    # What read_csv makes of an index that was saved.
    while len(table.columns) > 1 and UNNAMED.fullmatch(str(table.columns[0])):
        table = table.iloc[:, 1:]
    rows = _records(table)
    if named := [name for name in table.index.names if isinstance(name, str)]:
        for row, index in zip(rows, _records(table.index.to_frame()[named]), strict=False):
            row[INDEX] = {name: str(cell) for name, cell in index.items()}
    return rows


def _refuse_misplaced_tables(content: Mapping[str, Any]) -> None:
    for key in ("sweep", "params"):
        if isinstance(given := content.get(key), _ARRAYS):
            raise SettledError(
                f"{key}: give a dict by parameter name, and not a {type(given).__name__}. To run "
                "each row of a DataFrame as a point, pass it as points=."
            )
    if isinstance(content.get("points"), np.ndarray):
        raise SettledError(
            "points: an array does not say which column is which parameter. Pass "
            "pd.DataFrame(array, columns=[...])."
        )


def config_text(
    config: Mapping[str, Any],
    arrays: Arrays,
    *,
    in_python: bool = False,
    written: Mapping[str, Any] | None = None,
) -> str:
    """`arrays` gets each array that is not written out, and a Python model's objects.

    `written` is a file's config, over which this one is merged.
    """
    values = _AnyValues(arrays.hold, arrays) if in_python else _Values(arrays.hold)
    fallbacks = merged(written or {}, config).get("params") or ()
    return _dumped(merged(written or {}, _spelt(config, values, fallbacks)))


def wishes_from(config: Mapping[str, Any]) -> dict[str, Any]:
    """Those for a plot or a replay. Its `params` pick points of a sweep."""
    return dict(json.loads(_dumped(_spelt(config, _Wishes(Arrays().hold), ()))))


def _spelt(config: Mapping[str, Any], values: _Values, fallbacks: Container[str]) -> dict[str, Any]:
    content = dict(config)
    _refuse_misplaced_tables(content)
    _refuse_long(content.get("points"), "points")
    if "params" in content:
        content["params"] = values.by_name(content["params"], "params.")
    if isinstance(variants := content.get("variants"), Mapping):
        content["variants"] = {
            name: values.by_name(own, f"variants.{name}.") for name, own in variants.items()
        }
    if isinstance(axes := content.get("sweep"), Mapping):
        content["sweep"] = {name: values.axis(name, axis) for name, axis in axes.items()}
    if isinstance(content.get("points"), pd.DataFrame):
        content["points"] = _rows(content["points"], fallbacks)
    if isinstance(content.get("points"), list | tuple):
        content["points"] = [
            values.by_name(row, f"points, row {number}: ")
            for number, row in enumerate(content["points"], 1)
        ]
    if isinstance(plots := content.get("plots"), Mapping):
        if isinstance(reference := plots.get("reference"), pd.DataFrame):
            named = [name for name in reference.index.names if name]
            reference = _records(reference.reset_index(named))
        elif callable(reference):
            raise SettledError("plots.reference: give a table of the function's values.")
        content["plots"] = {**plots, "reference": reference}
    return content


def _dumped(content: object, default: Callable[[Any], Any] = _plain) -> str:
    try:
        return json.dumps(content, default=default, ensure_ascii=False)
    except TypeError as error:
        raise SettledError(f"a config's keys must be names: {error}.") from None
    except ValueError:
        raise SettledError("the config has an integer of thousands of digits.") from None
