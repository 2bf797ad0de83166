"""Holds the cells that a statistic or a study gives to the types of its columns."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from settled.errors import PluginError, counted
from settled.stats.report import Columns

_TYPES = ("bool", "int64", "uint64", "float64", "string")
_WHOLE = {"bool": (0, 2), "int64": (-(2**63), 2**63), "uint64": (0, 2**64)}


def check_columns(columns: Columns, key: str) -> None:
    if not isinstance(columns, Mapping):
        raise PluginError(f"{key}: its columns must be a dict from each name to its type.")
    for name, kind in columns.items():
        if kind not in _TYPES:
            raise PluginError(f"{key}: the column `{name}` must be one of {', '.join(_TYPES)}.")


def _typed(cell: Any, name: str, kind: str, key: str) -> object:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if cell is None or (kind == "string" and isinstance(cell, str)):
        return cell
    if isinstance(cell, Real) and kind == "float64":
        return float(cell)
    if isinstance(cell, int | float) and kind in _WHOLE:
        low, high = _WHOLE[kind]
        if cell % 1 == 0 and low <= (whole := int(cell)) < high:
            return bool(whole) if kind == "bool" else whole
    raise PluginError(f"{key}: the column `{name}` is of type {kind}, so it cannot hold {cell!r}.")


def typed_row(row: object, columns: Columns, key: str) -> list[object]:
    """Arrow would cut 0.75 to 0. None is an empty cell."""
    if isinstance(row, str | Mapping) or not isinstance(row, Iterable):
        raise PluginError(f"{key}: a row must be a tuple of cells, and not {row!r}.")
    if len(cells := list(row)) != len(columns):
        sizes = f"{counted(len(cells), 'cell')}, for {counted(len(columns), 'column')}"
        raise PluginError(f"{key}: a row has {sizes}.")
    return [_typed(cell, *column, key) for cell, column in zip(cells, columns.items(), strict=True)]
