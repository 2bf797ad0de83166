"""A table's file as lines of cells. What the cells mean is not decided here.

Each reader imports its own library, so that only a sweep with such a table waits for it.
"""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from settled.errors import SettledError
from settled.spec.config.schema import MAX_CHUNKS
from settled.spec.text.yaml_text import read_bytes, too_large

_MOST_BYTES, _MOST_WORKBOOK_BYTES = 256 << 20, 32 << 20
_MOST_LINES = 2 * MAX_CHUNKS  # empty ones included
_LINES_SEARCHED = 1000
_MOST_SURPLUS_CELLS = 16
# A spreadsheet's #N/A or #DIV/0! is a cell that has gone wrong, and must not hide its row.
_COMMENT = re.compile(r" *#(?!N/A\b|[A-Z/0]+[!?])[# ]*")
_AFTER_ROW_NAME = re.compile(r'"[^"]*" +\S|\d+ +[+-]?[\d.]+$')


class Line(NamedTuple):
    number: int
    cells: list[str]
    is_comment: bool = False  # its cells are then what follows the #
    delimiter: str = ""  # in a text file
    starts_quoted: bool = False


class Sheet(NamedTuple):
    place: str
    opening: list[Line]  # those that may be the header
    below: Callable[[Line], Iterable[Line]]  # the lines after this header


def too_many_rows(place: object) -> SettledError:
    return SettledError(
        f"{place} has more than {MAX_CHUNKS:,} rows, and the limit is {MAX_CHUNKS:,} "
        "chunks. Use fewer points, or split them among several sweeps."
    )


def _delimiter_in(text: str) -> str:
    unquoted = re.sub('"[^"]*"', "", text)
    return next((each for each in "\t;|," if each in unquoted), " ")


def _line(number: int, text: str, delimiter: str = "") -> Line:
    """By itself, split where it seems to be."""
    comment, delimiter = _COMMENT.match(text), delimiter or _delimiter_in(text)
    rest = text[comment.end() if comment else 0 :].strip(" ")
    cells = next(csv.reader([rest], delimiter=delimiter, skipinitialspace=True), [])
    return Line(number, [cell.strip() for cell in cells], bool(comment), delimiter)


def _delimiter_of_rows(header: Line, first: str) -> str:
    """The header's, unless the first row has to tell."""
    own = _delimiter_in(first)
    if len(header.cells) == 1:  # R's row names may come before it
        is_whole = own == " " and header.delimiter != " " and not _AFTER_ROW_NAME.match(first)
        return "\t" if is_whole else own
    # NumPy writes a header as it was typed, whatever separates the numbers.
    cells = _line(0, first, header.delimiter).cells
    fits = len(cells) == len(header.cells) and not cells[0].endswith(own)
    return own if header.is_comment and not fits else header.delimiter


def _text_below(path: Path, texts: list[str], header: Line) -> Iterator[Line]:
    import pandas as pd

    below = list(enumerate(texts, 1))[header.number :]
    yield from (_line(number, text) for number, text in below if _COMMENT.match(text))
    # Emptied and not left out, so that each line keeps its number.
    rows = [""] * header.number + ["" if _COMMENT.match(text) else text for _, text in below]
    delimiter = _delimiter_of_rows(header, next(filter(str.strip, rows), ""))
    if delimiter == " ":
        rows = [text.replace("\t", " ").strip() for text in rows]
    try:
        frame = pd.read_csv(
            io.StringIO(re.sub(r'" +(?=[,;|\t\n])', '"', "\n".join(rows) + "\n")),
            sep=delimiter,
            names=range(len(header.cells) + _MOST_SURPLUS_CELLS),
            engine="python",  # the other one gives a cell that is missing as an empty one
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except ValueError as error:
        raise SettledError(
            f"{path}: {error}. Is a quote left open, or does a row have too many cells?"
        ) from None
    number = 1
    for row in frame.to_numpy().tolist():
        cells, quoted = [cell for cell in row if isinstance(cell, str)], rows[number - 1][:1] == '"'
        # A lone "" is how a table of one column writes a missing value.
        if any(stripped := [cell.strip() for cell in cells]) or (quoted and len(cells) == 1):
            yield Line(number, stripped, False, delimiter, quoted)
        number += 1 + sum(cell.count("\n") for cell in cells)


def _text_sheets(path: Path, data: bytes) -> Iterator[Sheet]:
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    if text.count("\n") > _MOST_LINES:
        raise too_many_rows(path)
    texts = text.split("\n")
    opening = []
    for number, each in enumerate(texts[:_LINES_SEARCHED], 1):
        line = _line(number, each)
        # Without another delimiter, the line may be one name or several.
        if line.delimiter == " " and all(line.cells) and not each.startswith(" "):
            opening.append(_line(number, each, "\t"))
        opening.append(line)
    yield Sheet(str(path), opening, partial(_text_below, path, texts))


def _spelt(value: object) -> str:
    if value is None or value != value:  # pandas writes a missing number as NaN
        return ""
    return str(value).removesuffix(" 00:00:00" * isinstance(value, datetime)).strip()


def _sheet_of(place: str, lines: list[Line]) -> Sheet:
    return Sheet(place, lines[:_LINES_SEARCHED], lambda header: lines[lines.index(header) + 1 :])


def _worksheet_lines(path: Path, values: Any, formulas: Any) -> Iterator[Line]:
    for span in list(values.merged_cells.ranges):  # as pandas writes an index of several levels
        values.unmerge_cells(span.coord)
        for row in range(span.min_row, span.max_row + 1):
            values.cell(row, span.min_col, span.start_cell.value)
    for number, row in enumerate(values.rows, 1):
        for cell in row:
            is_unset = cell.value is None and cell.data_type == "n"
            if is_unset and formulas.cell(number, cell.column).data_type == "f":
                raise SettledError(
                    f"{path}: the formula in {cell.coordinate} has no stored result. Open the "
                    "workbook in a spreadsheet program and save it, or write the value."
                )
        first, *others = (_spelt(cell.value) for cell in row)
        comment = _COMMENT.match(first)
        yield Line(number, [first[comment.end() if comment else 0 :], *others], bool(comment))


def _workbook_sheets(path: Path, data: bytes) -> Iterator[Sheet]:
    """Not through pandas, which gives merged cells, errors and formulas like these as empty."""
    import openpyxl

    unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if unpacked > _MOST_WORKBOOK_BYTES:
        raise SettledError(
            f"{path} unpacks to more than {_MOST_WORKBOOK_BYTES >> 20} MiB. Save its table as CSV."
        )
    with warnings.catch_warnings(action="ignore"):  # of styles and the like
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(data), data_only=only) for only in (True, False)
        )
    for sheet in (each for each in values.worksheets if each.sheet_state == "visible"):
        place = f"{path}, sheet {sheet.title}"
        if sheet.max_row * sheet.max_column > _MOST_LINES:
            raise SettledError(f"{place} reaches over {sheet.dimensions}. Save its table as CSV.")
        lines = _worksheet_lines(path, sheet, formulas[sheet.title])
        yield _sheet_of(place, [line for line in lines if any(line.cells)])


def _parquet_sheets(path: Path, data: bytes) -> Iterator[Sheet]:
    import pandas as pd
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if sum(group.total_byte_size for group in groups) > _MOST_BYTES:
        raise too_large(f"{path}, unpacked,", _MOST_BYTES)
    if file.metadata.num_rows > MAX_CHUNKS:
        raise too_many_rows(path)
    for field in (each for each in file.schema_arrow if pa.types.is_nested(each.type)):
        raise SettledError(
            f"{path}: the column `{field.name}` holds {field.type}. Name a .npy file in each "
            "cell, or pass the DataFrame to settled.run."
        )
    frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)  # so that integers stay exact
    # Of an index that counts, only the ends are stored. It is lost once the rows are filtered.
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] != frame.index.name:
            raise SettledError(f"{path}: its index does not fit its rows. Write it without one.")
    titles = ["" if name is None or name in frame else name for name in frame.index.names]
    frame = frame.reset_index(names=titles, allow_duplicates=True)
    rows = [frame.columns, *frame.to_numpy(object, na_value=None)]
    yield _sheet_of(str(path), [Line(n, [*map(_spelt, row)]) for n, row in enumerate(rows, 1)])


_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm"), _workbook_sheets),
    **dict.fromkeys((".parquet", ".pq"), _parquet_sheets),
}


def sheets_of(path: Path) -> list[Sheet]:
    reader, data = _READERS.get(path.suffix.lower(), _text_sheets), read_bytes(path, _MOST_BYTES)
    try:
        return list(reader(path, data))
    except SettledError:
        raise
    except UnicodeError:
        raise SettledError(
            f"{path} is not UTF-8 text. Save it as “CSV UTF-8”, or name it .xlsx or .parquet if "
            "that is what it is."
        ) from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SettledError(f"{path} is not a table that can be read ({error}).") from None
