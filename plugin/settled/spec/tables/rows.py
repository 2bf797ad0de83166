"""The rows that a config's `points` stands for, once the sweep is known not to be too large."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.spec.config.schema import MAX_CHUNKS, Config, Grid
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.points_table import PointsTable, read_points_table

INDEX = "/index"  # the key, which no parameter can have, of a DataFrame's named index in each row


def _axis_length(name: str, axis: object) -> int:
    if isinstance(axis, dict):
        return Grid.parse(axis, f"sweep.{name}").num
    return max(len(axis), 1) if isinstance(axis, list) else 1


def _with_index(row: dict[str, Any], params: Mapping[str, Parameter]) -> dict[str, Any]:
    """An index counts only if it is named after a parameter."""
    if not isinstance(index := row.get(INDEX), dict):
        return row
    cells = {name: cell for name, cell in row.items() if name != INDEX}
    return {name: cell for name, cell in index.items() if name in params} | cells


def _table_of(given: object, params: Mapping[str, Parameter]) -> PointsTable:
    if given is None:
        return PointsTable({"the config": {}})
    if isinstance(given, str):
        return read_points_table(Path(given).expanduser(), params)
    if isinstance(given, list) and given and all(isinstance(row, dict) for row in given):
        return PointsTable(
            {f"points, row {n}": _with_index(row, params) for n, row in enumerate(given, 1)}
        )
    raise SettledError("points: give a table's file, or a list of rows such as {strike: 90}.")


def given_rows(config: Config, params: Mapping[str, Parameter]) -> PointsTable:
    table = _table_of(config.points, params)
    each = config.seed_count * math.prod(_axis_length(*axis) for axis in config.sweep.items())
    if (count := each * len(table.rows)) > MAX_CHUNKS:
        raise SettledError(
            f"this sweep has {count:,} chunks (points times seeds), and the limit is "
            f"{MAX_CHUNKS:,}. Use fewer points, or fewer and longer seeds."
        )
    return table
