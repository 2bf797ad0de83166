"""A table of points, as a spreadsheet saves it."""

import codecs
import csv
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from settled.errors import SettledError, suggestion
from settled.modelling.declaration import Parameter
from settled.reading.yaml_text import read_bytes

LABEL = "label"

_DELIMITERS = ",;\t|"
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"(grand )?total:?|sum:?", re.IGNORECASE)

Line = tuple[int, list[str]]


def _decode(path: Path) -> str:
    data = read_bytes(path)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeError:
        raise SettledError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None


def _column_name(cell: str, names: list[str]) -> str | None:
    if cell in names:
        return cell
    matches = [name for name in names if name.lower() == re.sub(r"[\s-]+", "_", cell).lower()]
    return matches[0] if len(matches) == 1 else None


def _split(text: str, delimiter: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [(number, cells) for number, cells in lines if any(cells)]


def possible_cells(path: Path) -> list[str]:
    """Under every delimiter, for a caller that does not know the columns."""
    text, cells = _decode(path), []
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            cells += [cell for _, line in _split(text, delimiter) for cell in line]
    return cells


def _from_header_on(path: Path, names: list[str]) -> tuple[str, list[Line]]:
    """The delimiter and the header are those that recognise the most column names."""
    text = _decode(path)
    best: tuple[int, str, list[Line]] = (0, "", [])
    for delimiter in _DELIMITERS:
        try:
            lines = _split(text, delimiter)
        except csv.Error:
            continue
        for start, (_, cells) in enumerate(lines[:50]):
            known = len({_column_name(cell, names) for cell in cells} - {None})
            if known > best[0]:
                best = (known, delimiter, lines[start:])
    known, delimiter, lines = best
    if not known:
        raise SettledError(
            f"{path} has no header row with any of these columns: {', '.join(names)}."
        )
    return delimiter, lines


def _columns(path: Path, header: Line, names: list[str]) -> list[str | None]:
    number, cells = header
    columns: list[str | None] = []
    for cell in cells:
        name = _column_name(cell, names)
        if cell and name is None:
            raise SettledError(
                f"{path}, line {number}: `{cell}` is not a parameter. {suggestion(cell, names)}"
            )
        if name and name in columns:
            raise SettledError(f"{path}, line {number}: the column `{name}` appears twice.")
        columns.append(name)
    return columns


def _settle_decimal_mark(
    rows: dict[str, dict[str, str]], numeric: list[str], delimiter: str
) -> None:
    """Rewrites decimal commas as points, and refuses a number that could be read two ways."""
    cells = [(place, row, name) for place, row in rows.items() for name in numeric if name in row]
    certain = [row[name] for _, row, name in cells if not _MAYBE_THOUSANDS.fullmatch(row[name])]
    commas = any(_DECIMAL_COMMA.fullmatch(text) for text in certain)
    points = any("." in text and "," not in text for text in certain)
    for place, row, name in cells:
        text = row[name]
        if "," in text:
            doubtful = points or not commas
        else:
            doubtful = "." in text and (commas or (delimiter == ";" and not points))
        if doubtful and (_MAYBE_THOUSANDS.fullmatch(text) or (commas and points)):
            raise SettledError(
                f"{place}: {name}: in `{text}` the mark could be a decimal mark or a thousands "
                "separator. Use one decimal mark throughout, no thousands separators, and "
                "where it is a decimal mark add a trailing zero."
            )
        if _DECIMAL_COMMA.fullmatch(text):
            row[name] = text.replace(",", ".")


def read_points_table(path: Path, params: Mapping[str, Parameter]) -> dict[str, dict[str, str]]:
    """The cells of each row that are not empty, by the row's place in the file."""
    names = list(dict.fromkeys([*params, LABEL]))
    delimiter, (header, *lines) = _from_header_on(path, names)
    columns = _columns(path, header, names)
    rows = {}
    for number, cells in lines:
        place = f"{path}, line {number}"
        for i, cell in enumerate(cells):
            if cell and (i >= len(columns) or columns[i] is None):
                hint = (
                    " With decimal commas, separate the columns with semicolons."
                    if delimiter == ","
                    else ""
                )
                raise SettledError(f"{place}: `{cell}` stands in a column without a name.{hint}")
        if any(columns[len(cells) :]):
            raise SettledError(
                f"{place}: the row has {len(cells)} cells, and the header has {len(columns)}."
            )
        rows[place] = {
            name: cell for name, cell in zip(columns, cells, strict=False) if name and cell
        }
    if not rows:
        raise SettledError(f"{path} has a header but no rows.")
    last_place, last = next(reversed(rows.items()))
    if len(rows) > 1 and _TOTAL.fullmatch(last.get(LABEL, "")):
        raise SettledError(
            f"{last_place}: this looks like a spreadsheet's total, and not a point. Delete the "
            "row, or change its label."
        )
    numeric = [name for name, p in params.items() if p.is_number and name != LABEL]
    _settle_decimal_mark(rows, numeric, delimiter)
    return rows
