"""How a statistic describes its tables, and hands in their rows."""

from collections.abc import Mapping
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


class Report(Protocol):
    """Takes the rows of one point."""

    shape: Shape
    params: Mapping[str, Any]
    confidence: float
    z: float
    random: bool  # a search has no errors

    def add_row(self, table: str, *cells: object) -> None: ...

    def add_columns(self, table: str, size: int, /, **columns: Any) -> None:
        """Each has `size` values, or is one text for all rows. One that is left out is empty."""

    def warn(self, output: str, warnings: list[RowWarning]) -> None:
        """On that output's row of the summary."""


class SummaryRow(Protocol):
    std: float
    stderr: float
    half_width: float

    @property
    def r_hat(self) -> float | None: ...
