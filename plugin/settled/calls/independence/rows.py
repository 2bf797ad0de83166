"""All that one sample gave, in a form that can be compared."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from settled.calls.messages import COUNTED, Drawn

_ROUNDING = 1e-12


class Part(NamedTuple):
    run: int
    what: str  # as a message calls it
    output: str | None = None  # the name by which it can be left out


Value = float | str | bytes  # the last is an array's
Row = dict[Part, Value]


def rows_of(drawn: Drawn, most: int) -> dict[int, Row]:
    """Of its first samples."""
    rows: dict[int, Row] = {sample: {} for sample in drawn.samples[:most]}
    for run, outputs in enumerate(drawn.runs):
        for name, column in outputs.columns.items():
            stem, mark, label = name.removesuffix("[]").partition(COUNTED)
            key = Part(run, f"the output `{stem}{mark}{label}`", stem + mark)
            for row, cell in zip(rows.values(), column, strict=False):
                if len(own := cell[~np.isnan(cell)]):  # a shorter array is filled up with NaN
                    row[key] = own.tobytes() if cell.ndim else float(cell)
    for sample, fields in drawn.events:
        if sample in rows:
            key = Part(0, "what it emits")
            rows[sample][key] = f"{rows[sample].get(key, '')!s}{fields}"
    for name, added in drawn.tallies.items():
        for sample, row in rows.items():
            if len(own := added[slice(*np.searchsorted(added[:, 0], [sample, sample + 1])), 1:]):
                row[Part(0, f"what it adds to the tally `{name}`")] = str(own.tolist())
    return rows


class Difference(NamedTuple):
    sample: int
    what: str
    output: str | None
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
        first, second = ("missing" if x is None else f"{x!s:.80}" for x in self[-2:])
        return f"in sample {origin + self.sample}, {self.what} was {first}, and {second} {when}"


def _items(value: Value | None) -> list[Any]:
    return np.frombuffer(value).tolist() if isinstance(value, bytes) else [value]


def _differences(sample: int, row: Row, other: Row) -> Iterator[Difference]:
    for key in row | other:
        first, second = row.get(key), other.get(key)
        what = key.what + " of a variant" * bool(key.run)
        if first == second:
            continue
        if isinstance(first, bytes) or isinstance(second, bytes):
            for place, pair in enumerate(zip_longest(_items(first), _items(second))):
                if pair[0] != pair[1]:
                    yield Difference(sample, f"item {place} of {what}", key.output, *pair)
        else:
            yield Difference(sample, what, key.output, first, second)


def unsteady_outputs(first: dict[int, Row], second: dict[int, Row]) -> set[str]:
    """Those that differ, provided that nothing else does and that something is left."""
    every = (x for n, row in first.items() for x in _differences(n, row, second.get(n, row)))
    differing = {each.output for each in every if not each.is_rounding}
    left = {part.output for row in first.values() for part in row} - differing - {""}
    return set(filter(None, differing)) if left and None not in differing else set()


def difference(first: dict[int, Row], second: dict[int, Row]) -> Difference | None:
    """Among the samples that both have. One that is more than rounding comes first."""
    found = None
    for sample, row in first.items():
        for each in _differences(sample, row, second.get(sample, row)):
            if not each.is_rounding:
                return each
            found = found or each
    return found


def real_difference(first: dict[int, Row], second: dict[int, Row]) -> Difference | None:
    """One that is more than rounding."""
    seen = difference(first, second)
    return None if seen and seen.is_rounding else seen
