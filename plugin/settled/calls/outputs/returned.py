"""Collects what a function returns, as columns of named outputs."""

from array import array
from collections import Counter
from collections.abc import Container
from math import hypot
from typing import Any

import numpy as np

from settled.calls.messages import COUNTED, NO_MEAN, Cell, Outputs
from settled.calls.outputs.flattening import LARGEST, SCALARS, Flattened


class _Alike:
    """The samples that gave the same cells."""

    def __init__(self, cells: tuple[Cell, ...], first: int) -> None:
        for name, count in Counter(cell.name for cell in cells).items():
            if count > 1:
                raise ValueError(f"two outputs are called `{name}`; rename one")
        self.cells, self.first = cells, first
        self.places, self.numbers = array("q"), array("d")

    def write(self, columns: dict[str, Any], count: int) -> None:
        places = np.asarray(self.places)
        if not (kept := np.searchsorted(places, count)):
            return
        rows, start = np.asarray(self.numbers).reshape(len(places), -1)[:kept], 0
        for cell in (each for each in self.cells if each.kind not in (None, *NO_MEAN)):
            if cell.length:
                own = rows[:, start : start + cell.length]
                columns[f"{cell.name}[]"][places[:kept], : cell.length] = own
            else:
                columns[cell.name][places[:kept]] = rows[:, start]
            start += cell.length or 1


class Returns:
    """Those of one run, over a block of samples."""

    def __init__(
        self, first: int, left_out: Container[str] = (), summarised: Container[str] = ()
    ) -> None:
        self._first, self._count = first, 0
        self._left_out, self._summarised = left_out, summarised
        self._by_cells: dict[tuple[Cell, ...], _Alike] = {}
        self._origins: set[tuple[str, str]] = set()
        self._by_look: dict[object, _Alike] = {}  # of plain numbers, which need no flattening

    def add(self, returned: Any) -> None:
        """Copies its numbers. Raises if one cannot be averaged, and then skip() must follow."""
        kind = type(returned)
        values: Any
        if kind is dict:
            values = returned.values()
            look: object = (*returned, *map(type, values))
        elif isinstance(returned, tuple):
            values, look = returned, (kind, *map(type, returned))
        else:
            values, look = (returned,), kind
        alike = self._by_look.get(look)
        try:
            is_plain = alike is not None and hypot(*values) <= LARGEST
        except OverflowError:
            is_plain = False
        if alike and is_plain:
            alike.numbers.extend(values)
        else:
            alike = self._add_flattened(Flattened(returned, self._left_out, self._summarised))
            is_direct = len(alike.cells) == len(values) and not self._summarised
            if is_direct and all(type(each) in SCALARS for each in values):
                self._by_look[look] = alike
        alike.places.append(self._count)
        self._count += 1

    def _add_flattened(self, flattened: Flattened) -> _Alike:
        cells = tuple(flattened.cells)
        self._origins.update(flattened.origins)
        if (alike := self._by_cells.get(cells)) is None:
            alike = self._by_cells[cells] = _Alike(cells, self._first + self._count)
        if flattened.fault:
            raise ValueError(flattened.fault)
        alike.numbers.extend(flattened.numbers)
        return alike

    def skip(self) -> None:
        self._count += 1

    def outputs(self, count: int) -> Outputs:
        """The columns are those of the first `count` samples."""
        cells: dict[Cell, int] = {}
        for alike in self._by_cells.values():
            for cell in alike.cells:
                cells.setdefault(cell, alike.first)
        shapes = {
            cell.name + "[]" * bool(cell.length): (count, cell.length) if cell.length else (count,)
            for cell in sorted(cells, key=lambda cell: cell.length)
            if cell.kind not in (None, *NO_MEAN)
        }
        columns = {name: np.full(shape, np.nan) for name, shape in shapes.items()}
        for alike in self._by_cells.values():
            alike.write(columns, count)
        cells = {cell: n for cell, n in cells.items() if cell.kind != COUNTED}
        return Outputs(columns, cells, frozenset(self._origins))
