"""A table of points, as a spreadsheet, pandas, R or NumPy writes it."""

import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from settled.errors import SettledError
from settled.spec.config.schema import MAX_CHUNKS
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.decimal_marks import settle_decimal_mark
from settled.spec.tables.row_names import (
    INDEX_NAMES,
    could_name_rows,
    counts_rows,
    header_omits_row_names,
)
from settled.spec.tables.sheets import SPACES, Line, sheets_of
from settled.spec.tables.table_header import LABEL, Header, find_header, unknown_column
from settled.spec.text.scalars import quoted

TOTAL = re.compile(r"(grand )?total:?|sum:?", re.IGNORECASE)
_MISSING_IN_R = "NA"
_LINES_LISTED = 5
_SURPLUS_HINTS = {
    ",": " With decimal commas, separate the columns with semicolons.",
    SPACES: " Put quotes around a text that has spaces.",
}


class PointsTable(NamedTuple):
    rows: dict[str, dict[str, Any]]  # the cells that are not empty, by the row's place
    remarks: list[str]  # on what was left out


def too_many_rows(place: object, most_rows: int) -> SettledError:
    crossed = ", as each is run with every seed and sweep value" * (most_rows < MAX_CHUNKS)
    return SettledError(
        f"{place} has more than {most_rows:,} rows{crossed}, and the limit is {MAX_CHUNKS:,} "
        "chunks. Use fewer points, or split them among several sweeps."
    )


def _below(header: Header) -> Iterator[Line]:
    return itertools.dropwhile(lambda line: line.number <= header.line.number, header.sheet.lines())


def _skipped(place: str, comments: list[Line]) -> list[str]:
    if not comments:
        return []
    listed = ", ".join(
        f"line {line.number} ({quoted('#' + ''.join(line.cells[:1]))})"
        for line in comments[:_LINES_LISTED]
    )
    more = f" and {len(comments) - _LINES_LISTED:,} more" * (len(comments) > _LINES_LISTED)
    return [
        f"{place}: skipped {listed}{more}, since # starts a comment. To run such a row, remove "
        "the #, or put its first cell in quotes."
    ]


def _columns(
    header: Header, lines: list[Line], params: Mapping[str, Parameter]
) -> tuple[list[str | None], list[str]]:
    """The name of each column, and what stands in the first ones if those only name the rows."""
    omitted = header_omits_row_names(header, lines, params)
    columns: list[str | None] = [None] * omitted + header.columns
    titles = [""] * omitted + header.line.cells
    leading = next(i for i, name in enumerate(columns) if name)
    for i, title in enumerate(titles):
        if title in header.unknown:
            cells = ["".join(line.cells[i : i + 1]) for line in lines]
            if not (i < leading and title in INDEX_NAMES and counts_rows(cells)):
                raise unknown_column(header, title, params)
    return columns, [" ".join(filter(None, line.cells[:leading])) for line in lines]


def _row(place: str, cells: list[str], columns: list[str | None], hint: str) -> dict[str, str]:
    row: dict[str, str] = {}
    leading = True
    for name, cell in itertools.zip_longest(columns, cells):
        leading = leading and not name
        if name and cell is None:
            raise SettledError(
                f"{place}: the row has {len(cells)} cells, and the header has {len(columns)}."
            )
        if name and cell:
            row[name] = cell
        elif cell and not (leading and could_name_rows(cell)):
            raise SettledError(
                f"{place}: {quoted(cell)} stands in a column without a name.{hint} Name every "
                "column, or write the table without row names."
            )
    return row


def _take_row_names(place: str, rows: list[dict[str, str]], names: list[str]) -> list[str]:
    """Words become labels. Numbers are dropped, with a remark unless they only count the rows."""
    if not any(names) or counts_rows(names):
        return []
    as_labels = not all(name.replace(" ", "").isdigit() for name in names) and not any(
        LABEL in row for row in rows
    )
    for row, name in zip(rows, names, strict=True):
        if as_labels and name:
            row[LABEL] = name
    use = "gives the labels" if as_labels else "is left out as an index"
    return [
        f"{place}: the first column has no name, so it {use}. If it holds a parameter, name it."
    ]


def _drop_missing(rows: list[dict[str, str]], params: Mapping[str, Parameter]) -> None:
    """A column with nothing else stays, to be refused: it would become the model's default."""
    for name, parameter in params.items():
        if parameter.is_number and any(
            row.get(name, _MISSING_IN_R) != _MISSING_IN_R for row in rows
        ):
            for row in rows:
                if row.get(name) == _MISSING_IN_R:
                    del row[name]


def read_points_table(
    path: Path, params: Mapping[str, Parameter], most_rows: int = MAX_CHUNKS
) -> PointsTable:
    sheets = sheets_of(path)
    if any((sheet.row_count or 0) > most_rows for sheet in sheets):
        raise too_many_rows(path, most_rows)
    header = find_header(path, sheets, params)
    place, delimiter = header.sheet.place, header.sheet.delimiter
    # Counted before any is kept, so that too many cost no memory.
    surplus = itertools.islice(
        (1 for line in _below(header) if not line.is_comment), most_rows, None
    )
    if any(surplus):
        raise too_many_rows(place, most_rows)

    below = list(_below(header))
    lines = [line for line in below if not line.is_comment]
    remarks = _skipped(place, [line for line in below if line.is_comment and any(line.cells)])
    if not lines:
        raise SettledError(" ".join([f"{place} has a header but no rows.", *remarks]))
    columns, row_names = _columns(header, lines, params)
    hint = _SURPLUS_HINTS.get(delimiter or "", "")
    places = [f"{place}, line {line.number}" for line in lines]
    rows = [_row(at, line.cells, columns, hint) for at, line in zip(places, lines, strict=True)]
    if len(rows) > 1 and any(map(TOTAL.fullmatch, (rows[-1].get(LABEL, ""), row_names[-1]))):
        raise SettledError(
            f"{places[-1]}: this looks like a spreadsheet's total, and not a point. Delete the "
            "row, or change its label."
        )
    remarks += _take_row_names(place, rows, row_names)
    values = {name: parameter for name, parameter in params.items() if name != LABEL}
    _drop_missing(rows, values)
    by_place = dict(zip(places, rows, strict=True))
    settle_decimal_mark(by_place, [name for name, p in values.items() if p.is_number], delimiter)
    return PointsTable(by_place, remarks)
