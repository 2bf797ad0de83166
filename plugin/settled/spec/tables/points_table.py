"""A table of points, as a spreadsheet, pandas, R or NumPy writes it."""

import itertools
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from settled.errors import SettledError, counted
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.decimal_marks import settle_decimal_mark
from settled.spec.tables.sheets import Line, sheets_of
from settled.spec.tables.table_header import (
    LABEL,
    NUMBER_LIKE,
    Header,
    advice_on_unknown,
    find_header,
)
from settled.spec.text.scalars import quoted

TOTAL = re.compile(r"(grand )?total:?|sum:?", re.IGNORECASE)
_MISSING_IN_R = "NA"
_LINES_LISTED = 5
_INDEX_NAMES = ("index", "level_0", "X")  # as reset_index() and read.csv name it
# Rows that `1,5` and `2,5`, or `1 500` and `2 500`, only seem to number.
_SPLIT_NUMBER = re.compile(r"(^|,)[+-]?\d+,\d+(,|$)|(^| )[+-]?\d{1,3} \d{3}\b")
_SURPLUS_HINTS = {
    ",": " With decimal commas, separate the columns with semicolons.",
    " ": " Put quotes around a text that has spaces.",
}


class PointsTable(NamedTuple):
    rows: dict[str, dict[str, Any]]  # the cells that are not empty, by the row's place
    remarks: Collection[str] = ()  # on what was left out
    columns: Collection[str] = ()  # the parameters that a file's header names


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


def _counts_rows(cells: list[str]) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def _omits_row_names(header: Header, lines: list[Line], params: Mapping[str, Parameter]) -> bool:
    """R's write.table does. So the rows have a cell too many, as they have after some mistakes."""
    first, width = header.columns[0], len(header.columns)
    if not (first and header.columns[-1]) or any(len(line.cells) != width + 1 for line in lines):
        return False
    names = [line.cells[0] for line in lines]
    if len(set(names)) < len(names) or not any(line.cells[-1] for line in lines):
        return False
    if first in params and params[first].is_number and not any(map(NUMBER_LIKE.match, names)):
        return True
    if all(line.starts_quoted for line in lines) and all(map(str.isdigit, names)):
        return True
    texts = (line.delimiter.join(line.cells) for line in lines)
    may_be_split = all(_SPLIT_NUMBER.search(text) and "." not in text for text in texts)
    return _counts_rows(names) and len(lines) > 1 and not may_be_split


def _columns(
    header: Header, lines: list[Line], params: Mapping[str, Parameter]
) -> tuple[list[str | None], list[str]]:
    """The name of each column, and what stands in the first ones if those only name the rows."""
    omitted = _omits_row_names(header, lines, params)
    columns: list[str | None] = [None] * omitted + header.columns
    leading = next(i for i, name in enumerate(columns) if name)
    for i, title in enumerate(header.line.cells, omitted):
        if title in header.unknown:
            cells = ["".join(line.cells[i : i + 1]) for line in lines]
            if not (i < leading and title in _INDEX_NAMES and _counts_rows(cells)):
                advice = advice_on_unknown(title, dict.fromkeys([*params, LABEL]))
                raise SettledError(f"{header.place}: {quoted(title)} is not a parameter. {advice}")
    return columns, [" ".join(filter(None, line.cells[:leading])) for line in lines]


def _row(place: str, line: Line, columns: list[str | None], numeric: list[str]) -> dict[str, str]:
    row: dict[str, str] = {}
    leading = True
    for name, cell in itertools.zip_longest(columns, line.cells):
        leading = leading and not name
        if name and cell is None:
            raise SettledError(
                f"{place}: the row has {counted(len(line.cells), 'cell')}, "
                f"and the header has {len(columns)}."
            )
        if name and cell:
            row[name] = cell
        # A fraction is no row's name, but the value of a parameter whose name has been lost.
        elif cell and not (leading and (cell.isdigit() or not NUMBER_LIKE.fullmatch(cell))):
            raise SettledError(
                f"{place}: {quoted(cell)} stands in a column without a name."
                f"{_SURPLUS_HINTS.get(line.delimiter, '')} Name every column, or write the table "
                "without row names."
            )
    return {
        name: cell for name, cell in row.items() if cell != _MISSING_IN_R or name not in numeric
    }


def _take_row_names(place: str, rows: list[dict[str, str]], names: list[str]) -> list[str]:
    """Words become labels. Numbers are dropped, with a remark unless they only count the rows."""
    if not any(names) or _counts_rows(names):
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


def read_points_table(path: Path, params: Mapping[str, Parameter]) -> PointsTable:
    header = find_header(path, sheets_of(path), params)
    place, below = header.sheet.place, list(header.sheet.below(header.line))
    lines = [line for line in below if not line.is_comment]
    remarks = _skipped(place, [line for line in below if line.is_comment and any(line.cells)])
    if not lines:
        raise SettledError(" ".join([f"{place} has a header but no rows.", *remarks]))
    columns, row_names = _columns(header, lines, params)
    places = [f"{place}, line {line.number}" for line in lines]
    given = {name: params[name] for name in header.columns if name and name != LABEL}
    numeric = [name for name, parameter in given.items() if parameter.is_number]
    rows = [_row(at, line, columns, numeric) for at, line in zip(places, lines, strict=True)]
    if len(rows) > 1 and any(map(TOTAL.fullmatch, (rows[-1].get(LABEL, ""), row_names[-1]))):
        raise SettledError(
            f"{places[-1]}: this looks like a spreadsheet's total, and not a point. Delete the "
            "row, or change its label."
        )
    remarks += _take_row_names(place, rows, row_names)
    by_place = dict(zip(places, rows, strict=True))
    settle_decimal_mark(by_place, numeric, lines[0].delimiter)
    return PointsTable(by_place, remarks, list(given))
