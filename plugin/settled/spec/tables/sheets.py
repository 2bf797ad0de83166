"""A table's file as lines of cells. What the cells mean is not decided here."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from settled.errors import SettledError
from settled.spec.text.yaml_text import read_bytes, too_large

MAX_TABLE_BYTES = 256 << 20
SPACES = " "

Merged = dict[int, list[tuple[int, int]]]  # by their first row, cells' columns and last rows

_MOST_MERGED_BYTES = 32 << 20
_DELIMITERS = ",;\t|" + SPACES
# A spreadsheet's #N/A or #DIV/0! is a cell that has gone wrong, and must not hide its row.
_COMMENT = re.compile(r" *#(?!N/A\b|[A-Z/0]+[!?])")


class Line(NamedTuple):
    number: int
    cells: list[str]
    is_comment: bool = False  # its cells are then what follows the #
    starts_quoted: bool = False


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, a Parquet file, or a text as one delimiter splits it."""

    place: str
    lines: Callable[[], Iterator[Line]]  # those that are not empty; read anew at each call
    delimiter: str | None = None
    row_count: int | None = None  # if the file states it


def _text_lines(path: Path, data: bytes, delimiter: str) -> Iterator[Line]:
    split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    comments: list[Line] = []
    start, quoted = 0, False  # of the row that is being read, which may have several lines

    def uncommented() -> Iterator[str]:
        nonlocal start, quoted
        file = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data))
        for number, text in enumerate(file, 1):
            if delimiter == SPACES:
                text = text.replace("\t", " ").strip() + "\n"
            if not start and _COMMENT.match(text):
                comments.append(Line(number, next(split([text.lstrip("# ")]), []), True))
                continue
            if not start:
                start, quoted = number, text.startswith('"')
            yield text
        if start:
            raise SettledError(f"{path}, line {start}: a quote is opened and never closed.")

    def stripped(lines: list[Line]) -> list[Line]:
        return [line._replace(cells=[cell.strip() for cell in line.cells]) for line in lines]

    try:
        for cells in split(uncommented()):
            if comments:
                yield from stripped(comments)
                comments.clear()
            # A lone "" is how a table of one column writes a missing value.
            if any(cells := [cell.strip() for cell in cells]) or (quoted and len(cells) == 1):
                yield Line(start, cells, False, quoted)
            start = 0
        yield from stripped(comments)
    except UnicodeError:
        raise SettledError(
            f"{path} is not UTF-8 text. Save it as “CSV UTF-8”, or name it .xlsx or .parquet if "
            "that is what it is."
        ) from None
    except csv.Error as error:
        raise SettledError(f"{path}, line {start}: {error}. Is a quote left open?") from None


def _text(value: object) -> str:
    if value is None or value != value:  # pandas writes a missing number as NaN
        return ""
    return str(value).removesuffix(" 00:00:00" * isinstance(value, datetime)).strip()


def _damaged(path: Path, error: Exception) -> SettledError:
    return SettledError(f"{path} is not a {path.suffix} file that can be read ({error}).")


def _worksheet_lines(path: Path, values: Any, formulas: Any, merged: Merged) -> Iterator[Line]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state too few rows
    width = 0
    spanning: dict[int, tuple[int, str]] = {}  # by column, a merged cell's last row and its text
    try:
        for number, (row, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
            for cell, source in zip(row, written, strict=True):
                if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                    raise SettledError(
                        f"{path}: the formula in {source.coordinate} has no stored result. Open "
                        "the workbook in a spreadsheet program and save it, or write the value."
                    )
            cells = [_text(cell.value) for cell in row]
            for column, (last, text) in list(spanning.items()):
                if number > last:
                    del spanning[column]
                else:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            for column, last in merged.get(number, ()):
                spanning[column] = last, "".join(cells[column : column + 1])
            if any(cells):
                if is_comment := bool(_COMMENT.match(cells[0])):
                    cells[0] = cells[0].lstrip("# ")
                width = max(width, len(cells))  # a row's last empty cells are not stored
                yield Line(number, cells + [""] * (width - len(cells)), is_comment)
    except SettledError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise _damaged(path, error) from None


def _merged_cells(path: Path, archive: zipfile.ZipFile, data: bytes) -> dict[str, Merged]:
    """By sheet. pandas merges the repeated values of an index, and stores only the first."""
    import openpyxl

    parts = [part for part in archive.infolist() if "worksheets/" in part.filename]
    if not any(b"mergeCell " in archive.read(part) for part in parts):
        return {}
    # openpyxl shows them only when it holds the whole workbook.
    if sum(part.file_size for part in parts) > _MOST_MERGED_BYTES:
        raise too_large(f"{path}, which has merged cells, unpacked,", _MOST_MERGED_BYTES)
    found: dict[str, Merged] = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(data)).worksheets:
        for cell in sheet.merged_cells.ranges:
            starting = found.setdefault(sheet.title, {}).setdefault(cell.min_row, [])
            starting.append((cell.min_col - 1, cell.max_row))
    return found


def _worksheets(path: Path, data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > MAX_TABLE_BYTES:
            raise too_large(f"{path}, unpacked,", MAX_TABLE_BYTES)
        with warnings.catch_warnings(action="ignore"):  # of styles and the like
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
                for computed in (True, False)
            )
            merged = _merged_cells(path, archive, data)
    except SettledError:
        raise
    except Exception as error:
        raise _damaged(path, error) from None
    return [
        Sheet(
            f"{path}, sheet {sheet.title}",
            partial(_worksheet_lines, path, sheet, twin, merged.get(sheet.title, {})),
        )
        for sheet, twin in zip(values.worksheets, formulas.worksheets, strict=True)
        if sheet.sheet_state == "visible"
    ]


def _parquet_lines(path: Path, file: Any) -> Iterator[Line]:
    import pyarrow as pa

    try:
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise _damaged(path, error) from None
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise SettledError(
                f"{path}: the column `{field.name}` holds {field.type}. Name a .npy file in each "
                "cell, or pass the DataFrame to settled.run."
            )
    # pandas puts its index last, and of one that counts it stores only the ends.
    indices = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [
        (index["name"], range(index["start"], index["stop"], index["step"]))
        for index in indices
        if isinstance(index, dict) and index["name"] not in (None, *table.column_names)
    ]
    stored = zip(table.column_names, (column.to_pylist() for column in table.columns), strict=True)
    columns += sorted(stored, key=lambda column: column[0] not in indices)
    if any(len(cells) != len(table) for _, cells in columns):
        raise SettledError(f"{path}: its index does not fit its rows. Write it with index=False.")
    yield Line(1, [str(name).strip() for name, _ in columns])
    for number, row in enumerate(zip(*(cells for _, cells in columns), strict=True), 2):
        yield Line(number, list(map(_text, row)))


def _parquet_sheet(path: Path, data: bytes) -> Sheet:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
    except (pa.ArrowException, OSError) as error:
        raise _damaged(path, error) from None
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
        raise too_large(f"{path}, unpacked,", MAX_TABLE_BYTES)
    return Sheet(str(path), partial(_parquet_lines, path, file), row_count=file.metadata.num_rows)


def sheets_of(path: Path) -> list[Sheet]:
    data, suffix = read_bytes(path, MAX_TABLE_BYTES), path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _worksheets(path, data)
    if suffix in (".parquet", ".pq"):
        return [_parquet_sheet(path, data)]
    return [Sheet(str(path), partial(_text_lines, path, data, each), each) for each in _DELIMITERS]
