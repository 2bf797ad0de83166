"""The parameter columns that every table begins with."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from settled.results.tables.schemas import reserved_names
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.points.chunk import Point
from settled.versions import stamp


def column_names(declaration: Declaration) -> dict[str, str]:
    names, reserved = dict[str, str](), reserved_names(declaration)
    for name in declaration.params:
        column = name
        while (
            column in reserved
            or column in declaration.event
            or (column != name and column in declaration.params)
        ):
            column = f"param_{column}"
        names[name] = column
    return names


def _column(parameter: Parameter, values: list[Any]) -> Any:
    if not parameter.is_number:
        return pa.array([json.dumps(v) if isinstance(v, list) else v for v in values], pa.string())
    # A float32 appears as it was typed: 0.1, not 0.10000000149.
    kinds = {"bool": "bool", "float32": "float64", "float64": "float64", "uint64": "uint64"}
    return pa.array(values, pa.type_for_alias(kinds.get(parameter.type, "int64")))


class PointTable:
    """Its lines are the distinct points, by number, and then the config's repeats of them."""

    def __init__(
        self, declaration: Declaration, rows: list[Point], merged: Iterable[Point], numerics: int
    ) -> None:
        self._stamp = stamp(numerics)
        self.points: list[Point] = []
        self.number: dict[str, int] = {}
        repeats, is_repeat, numbers = [], [], []
        for place, point in enumerate(chain(rows, merged)):
            if not (known := point.key in self.number):
                self.number[point.key] = len(self.points)
                self.points.append(point)
            elif place < len(rows):
                repeats.append(point)
            else:
                continue
            is_repeat.append(known)
            numbers.append(self.number[point.key])
        # For each row of the config, and then each point that only a merged sweep has.
        self.row_numbers = np.array(numbers)
        self.row_lines = np.where(is_repeat, len(self.points) + np.cumsum(is_repeat) - 1, numbers)
        lines = [*self.points, *repeats]
        self._columns = {}
        self._column_of = column_names(declaration)
        if any(point.label is not None for point in lines):
            self._columns["label"] = pa.array([point.label for point in lines], pa.string())
        for name, column in self._column_of.items():
            self._columns[column] = _column(
                declaration.params[name], [p.values[name] for p in lines]
            )

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def varying(self, failed: list[Point]) -> list[str]:
        """The columns that tell the points apart, from each other or from those left out."""
        apart = {"label"} if failed else set()
        for name, value in self.points[0].values.items():
            if any(point.values[name] != value for point in failed):
                apart.add(self._column_of[name])
        return [n for n, column in self._columns.items() if n in apart or len(column.unique()) > 1]

    def before(self, table: Any) -> Any:
        """Replaces a table's first column, of line numbers, with the parameters."""
        rest = dict(zip(table.column_names[1:], table.columns[1:], strict=True))
        params = {}
        for name, column in self._columns.items():
            own = name
            while own in rest or own in params:  # a plugin's table may have any columns
                own = f"param_{own}"
            params[own] = column.take(table.column(0))
        return pa.table(params | rest, metadata=self._stamp)
