"""A config that holds Python's objects, as the JSON that a file would hold."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from settled.config.points_table import LABEL
from settled.errors import SettledError

Hold = Callable[[NDArray[Any]], str]

_LONGEST_LISTED = 16
_ARRAYS = np.ndarray | pd.Series | pd.Index | pd.DataFrame


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise SettledError(f"a config cannot hold a {type(value).__name__}.")


def _value(given: Any, hold: Hold) -> Any:
    """One parameter's value. An array stays a list only where that means what its file would."""
    if not isinstance(given, _ARRAYS):
        return given
    array = np.asanyarray(given)
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        return array.tolist()
    short = array.ndim == 1 and array.size <= _LONGEST_LISTED and array.dtype.kind != "b"
    return array.tolist() if short and not np.signbit(array[array == 0]).any() else hold(array)


def _values(given: Any, hold: Hold) -> Any:
    if not isinstance(given, Mapping):
        return given
    return {name: _value(value, hold) for name, value in given.items()}


def _axis(given: Any, hold: Hold) -> Any:
    if isinstance(given, _ARRAYS) and given.ndim:
        given = list(np.asanyarray(given))
    return [_value(item, hold) for item in given] if isinstance(given, list | tuple) else given


def _rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A missing value is an empty cell."""
    if table.index.name == LABEL and LABEL not in table:
        table = table.reset_index()
    for name in table.columns[table.columns.duplicated()]:
        raise SettledError(f"points: the column `{name}` appears twice.")
    return [
        {name: cell for name, cell in row.items() if pd.isna(cell) is not True}
        for row in table.to_dict("records")
    ]


def config_text(config: Mapping[str, Any], hold: Hold) -> str:
    """hold() takes each array that is not written out, and gives its name."""
    content = dict(config)
    if "params" in content:
        content["params"] = _values(content["params"], hold)
    if isinstance(axes := content.get("sweep"), Mapping):
        content["sweep"] = {name: _axis(axis, hold) for name, axis in axes.items()}
    if isinstance(content.get("points"), pd.DataFrame):
        content["points"] = _rows(content["points"])
    if isinstance(content.get("points"), list | tuple):
        content["points"] = [_values(row, hold) for row in content["points"]]
    return json.dumps(content, default=_plain, ensure_ascii=False)
