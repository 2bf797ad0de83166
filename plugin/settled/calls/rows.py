"""All that one sample gave, in a form that can be compared."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from settled.calls.messages import Drawn

Row = dict[tuple[int, str], Any]  # by run, and by what a message calls the value

_ROUNDING = 1e-12


def rows_of(drawn: Drawn, most: int) -> dict[int, Row]:
    """Of its first samples."""
    rows: dict[int, Row] = {sample: {} for sample in drawn.samples[:most]}
    for run, outputs in enumerate(drawn.runs):
        for name, column in outputs.columns.items():
            for row, cell in zip(rows.values(), column[:most].tolist(), strict=False):
                for label, value in _items(name.removesuffix("[]"), cell):
                    row[run, f"the output `{label}`"] = value
    for sample, fields in drawn.events:
        if sample in rows:
            rows[sample].setdefault((0, "the list of events"), []).append(repr(fields))
    for name, added in drawn.tallies.items():
        for sample, row in rows.items():
            if len(own := added[added[:, 0] == sample, 1:]):
                row[0, f"what is added to the tally `{name}`"] = repr(own.tolist())
    return rows


def _items(name: str, cell: Any) -> Iterator[tuple[str, Any]]:
    """Those that are not missing."""
    if isinstance(cell, list):
        for place, item in enumerate(np.ravel(cell).tolist()):
            yield from _items(f"{name}[{place}]", item)
    elif not math.isnan(cell):
        yield name, cell


class Difference(NamedTuple):
    sample: int
    what: str
    first: Any
    second: Any

    @property
    def is_rounding(self) -> bool:
        """As when a library adds in an order that depends on where its arrays lie."""
        values = self.first, self.second
        are_fractions = all(type(each) is float and not each.is_integer() for each in values)
        return are_fractions and math.isclose(*values, rel_tol=_ROUNDING)

    def described(self, origin: int, when: str) -> str:
        first, second = ("missing" if x is None else f"{x!r:.80}" for x in self[2:])
        return f"in sample {origin + self.sample}, {self.what} was {first}, and {second} {when}"


def difference(first: dict[int, Row], second: dict[int, Row]) -> Difference | None:
    """Among the samples that both have. One that is more than rounding comes first."""
    found = [
        Difference(sample, key[1] + " of a variant" * bool(key[0]), row.get(key), other.get(key))
        for sample, row in first.items()
        if (other := second.get(sample, row)) != row
        for key in row | other
        if row.get(key) != other.get(key)
    ]
    return min(found, key=lambda each: each.is_rounding, default=None)
