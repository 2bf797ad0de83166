"""Reads an array from a .npy file, a .npz archive or a table's column."""

import io
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError, require_known, suggestion
from settled.spec.points.array_names import ArrayFile
from settled.spec.tables.points_table import TOTAL
from settled.spec.text.scalars import real_number


def _from_numpy(path: Path, member: str | None) -> NDArray[Any]:
    with path.open("rb") as file, suppress(ValueError, EOFError, BadZipFile, zlib.error):
        found = np.load(file, allow_pickle=False)
        if member is not None and isinstance(found, np.lib.npyio.NpzFile):
            require_known(member, found, f"{path} has no array `{member}`.")
            found, member = found[member], None
        if member is None and isinstance(found, np.ndarray):
            return found
    raise SettledError(f"{path} is not a numeric array in NumPy's {path.suffix} format.")


def _without_empty_rows(data: bytes) -> bytes:
    """A spreadsheet writes separators for them. Those before the end become empty lines."""
    end = len(data.rstrip(b"\r\n\t ,;"))
    data = data[:end] + re.split(rb"[\r\n]", data[end:], maxsplit=1)[0]
    return re.sub(rb"(?<=[\r\n])[\t ,;]+(?=[\r\n])", b"", data)


def _refuse_total(path: Path, data: bytes, delimiter: str) -> None:
    last = data[max(data.rfind(b"\n", 0, -1), data.rfind(b"\r")) + 1 :].decode(errors="replace")
    if any(TOTAL.fullmatch(cell.strip('" \n')) for cell in last.split(delimiter)):
        raise SettledError(
            f"{path}: the last row looks like a spreadsheet's total, and not like data. Delete "
            "the row, or change its label."
        )


def _cells(path: Path, column: str) -> Any:
    """As text, since a guessed type would round large integers. A job does without pandas."""
    import pyarrow as pa
    from pyarrow import compute, csv

    data = _without_empty_rows(path.read_bytes()) + b"\n"
    header = data.partition(b"\n")[0]
    delimiter = chr(max(b",;\t", key=header.count))
    # In a table of one column, an empty line is an empty cell.
    parsing = csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=delimiter.encode() in header)
    try:
        names = csv.open_csv(io.BytesIO(data), parse_options=parsing).schema.names
        matches = [name for name in names if name.strip() == column]
        matches = matches or [name for name in names if name.strip().lower() == column.lower()]
        if not matches:
            hint = suggestion(column, map(str.strip, names))
            raise SettledError(f"{path} has no column `{column}`. {hint}")
        if len(matches) > 1:
            raise SettledError(f"{path}: the column `{column}` appears twice.")
        as_text = csv.ConvertOptions(
            column_types={matches[0]: pa.string()}, include_columns=matches
        )
        table = csv.read_csv(io.BytesIO(data), parse_options=parsing, convert_options=as_text)
    except ValueError as error:
        raise SettledError(f"{path} is not a table in UTF-8 with a header: {error}.") from None
    if not len(table):
        raise SettledError(f"{path} has a header but no rows.")
    _refuse_total(path, data, delimiter)
    return compute.utf8_trim_whitespace(table.column(0))


def _line_of(path: Path, row: int) -> int:
    header, *lines = _without_empty_rows(path.read_bytes()).splitlines()
    skips_empty = bool(re.search(rb"[,;\t]", header))
    return [number for number, line in enumerate(lines, 2) if line or not skips_empty][row - 1]


def _from_table(path: Path, column: str) -> NDArray[Any]:
    cells = _cells(path, column)
    for kind in ("int64", "uint64", "float64", "bool"):
        with suppress(ValueError):
            if np.isfinite(array := np.asarray(cells.cast(kind))).all():
                return array
    numbers = []
    for row, cell in enumerate(cells.to_pylist(), 1):
        try:
            numbers.append(real_number(cell))
        except ValueError as error:
            fault = error if cell else "the cell is empty"
            raise SettledError(f"{path}, line {_line_of(path, row)}: {column}: {fault}.") from None
    return np.array(numbers)


def read_array(file: ArrayFile) -> NDArray[Any]:
    """With the shape and the type that it has in the file."""
    try:
        if file.member is not None and file.path.name.lower().endswith(".csv"):
            return _from_table(file.path, file.member)
        return _from_numpy(*file)
    except OSError as error:
        raise SettledError(f"cannot read the array {file.path}: {error.strerror}.") from None
