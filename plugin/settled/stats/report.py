"""How a statistic describes its tables, and gives their rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from settled.spec.declaration.shape import Shape
from settled.stats.row_warning import RowWarning

Columns = Mapping[str, str]  # each one's Arrow type, such as "float64"


def columns(**names_by_type: str) -> dict[str, str]:
    """As in columns(string="name", float64="low high")."""
    return {name: kind for kind, names in names_by_type.items() for name in names.split()}


class Table(NamedTuple):
    name: str
    columns: Columns  # those after the parameters
    repeats: bool = False  # it has a point's rows as often as the config lists that point
    is_folder: bool = False  # too large to be put in the config's order, or in one file


class Reading(NamedTuple):
    """How one point's sums are to be read."""

    shape: Shape
    params: Mapping[str, Any]
    confidence: float
    z: float
    random: bool  # a search has no errors


class Rows(NamedTuple):
    table: str
    size: int
    columns: Mapping[str, Any]  # a single text stands for all rows, and one left out is empty

    @classmethod
    def of(cls, table: str, columns: Columns, rows: Sequence[Sequence[object]]) -> "Rows":
        return cls(table, len(rows), dict(zip(columns, zip(*rows, strict=True), strict=False)))


class Remarks(NamedTuple):
    """For an output's row of the summary."""

    output: str
    warnings: list[RowWarning]


class SummaryRow(Protocol):
    std: float
    stderr: float
    half_width: float

    @property
    def r_hat(self) -> float | None: ...
