"""Turns what a function returns into named outputs."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from settled.calls.messages import Outputs


class Returns:
    """Those of one run, over a block of samples."""

    def __init__(self, first: int) -> None:
        self._first = first
        self._rows: list[Mapping[str, Any]] = []

    def add(self, returned: Any) -> None:
        """Raises if a value cannot be an output."""
        row = dict(returned) if isinstance(returned, Mapping) else {"value": returned}
        for name, value in row.items():
            if value is not None and not math.isfinite(value):
                raise ValueError(f"the output `{name}` is {value}")
        self._rows.append(row)

    def skip(self) -> None:
        self._rows.append({})

    def outputs(self, count: int) -> Outputs:
        """Of the first `count` samples."""
        found, rows = Outputs({}, {}), self._rows[:count]
        for name in {name: None for row in rows for name in row if row[name] is not None}:
            cells = [row.get(name) for row in rows]
            found.columns[name] = np.array(cells, float)
            for place, cell in enumerate(cells):
                if not isinstance(cell, bool | np.bool_ | None):
                    found.first_non_bool[name] = self._first + place
                    break
        return found
