"""All that one sample gave, in a form that can be compared."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from settled.calls.messages import Drawn

Value = float | str | bytes  # the last is an array's
Row = dict[tuple[int, str], Value]  # by run, and by what a message calls the value

_ROUNDING = 1e-12


def rows_of(drawn: Drawn, most: int) -> dict[int, Row]:
    """Of its first samples."""
    rows: dict[int, Row] = {sample: {} for sample in drawn.samples[:most]}
    for run, outputs in enumerate(drawn.runs):
        for name, column in outputs.columns.items():
            key = run, f"the output `{name.removesuffix('[]')}`"
            for row, cell in zip(rows.values(), column, strict=False):
                if len(own := cell[~np.isnan(cell)]):  # a shorter array is filled up with NaN
                    row[key] = own.tobytes() if cell.ndim else float(cell)
    for sample, fields in drawn.events:
        if sample in rows:
            key = 0, "what it emits"
            rows[sample][key] = f"{rows[sample].get(key, '')!s}{fields}"
    for name, added in drawn.tallies.items():
        for sample, row in rows.items():
            if len(own := added[slice(*np.searchsorted(added[:, 0], [sample, sample + 1])), 1:]):
                row[0, f"what it adds to the tally `{name}`"] = str(own.tolist())
    return rows


class Difference(NamedTuple):
    sample: int
    what: str
    first: Value | None
    second: Value | None

    @property
    def is_rounding(self) -> bool:
        """As when a library adds in an order that depends on where its arrays lie."""
        first, second = self.first, self.second
        if not (isinstance(first, float) and isinstance(second, float)) or first.is_integer():
            return False
        return math.isclose(first, second, rel_tol=_ROUNDING)

    def described(self, origin: int, when: str) -> str:
        first, second = ("missing" if x is None else f"{x!s:.80}" for x in self[2:])
        return f"in sample {origin + self.sample}, {self.what} was {first}, and {second} {when}"


def _items(value: Value | None) -> list[Any]:
    return np.frombuffer(value).tolist() if isinstance(value, bytes) else [value]


def _differences(sample: int, row: Row, other: Row) -> Iterator[Difference]:
    for key in row | other:
        first, second = row.get(key), other.get(key)
        what = key[1] + " of a variant" * bool(key[0])
        if first == second:
            continue
        if isinstance(first, bytes) or isinstance(second, bytes):
            for place, pair in enumerate(zip_longest(_items(first), _items(second))):
                if pair[0] != pair[1]:
                    yield Difference(sample, f"item {place} of {what}", *pair)
        else:
            yield Difference(sample, what, first, second)


def difference(first: dict[int, Row], second: dict[int, Row]) -> Difference | None:
    """Among the samples that both have. One that is more than rounding comes first."""
    found = None
    for sample, row in first.items():
        for each in _differences(sample, row, second.get(sample, row)):
            if not each.is_rounding:
                return each
            found = found or each
    return found
