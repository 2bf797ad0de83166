"""A config that holds Python's objects, as the JSON that a file would hold."""

import json
import os
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.spec.config.python_arrays import class_of, refuse_unlike_numbers
from settled.spec.config.schema import MAX_CHUNKS
from settled.spec.tables.rows import INDEX
from settled.spec.tables.sheets import too_many_rows
from settled.spec.tables.table_header import LABEL, UNNAMED

Hold = Callable[[NDArray[Any]], str]
Classes = dict[str, set[str]]  # those of the values of each parameter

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
    classes: Classes | None

    def one(self, name: str, given: Any, place: str) -> Any:
        if not isinstance(given, int | float | str):
            refuse_unlike_numbers(given, place)
        if self.classes is not None:
            self.classes.setdefault(name, set()).add(class_of(given, place))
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
        if not isinstance(given, list | tuple):
            if not (hasattr(given, "__array__") and np.ndim(given)):
                return self.one(name, given, place)
            refuse_unlike_numbers(given, place)
            array = np.asanyarray(given)
            given = array.tolist() if array.ndim == 1 else list(array)
        return [self.one(name, item, f"{place}: a value") for item in given]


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


def config_text(config: Mapping[str, Any], hold: Hold, classes: Classes | None = None) -> str:
    """hold() takes each array that is not written out, and gives its name.

    `classes` is filled in. Give it for a Python model, to which an object's class matters.
    """
    content, values = dict(config), _Values(hold, classes)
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
        content["points"] = _rows(content["points"], content.get("params") or ())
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
    try:
        return json.dumps(content, default=_plain, ensure_ascii=False)
    except TypeError as error:
        raise SettledError(f"a config's keys must be names: {error}.") from None
    except ValueError:
        raise SettledError("the config has an integer of thousands of digits.") from None
