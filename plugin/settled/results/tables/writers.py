"""Writes tables to files, a batch of rows at a time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from settled.results.tables.point_table import PointTable
from settled.stats.report import Columns, Rows
from settled.store.bookkeeping.seals import files_in
from settled.store.files import drafting

POINT = ("_point", pa.int64())
BATCH_ROWS = 1 << 19
_ROWS_A_FILE = 1 << 25
# Some spreadsheets trim a cell first, and some take the full-width signs too.
_FORMULA_START = r"^(?:[\t\r\n]|[\s\pZ]*[-=+@\x{FF0B}\x{FF0D}\x{FF1D}\x{FF20}])"

Write = Callable[[Any], None]  # takes an Arrow table


def schema_of(columns: Columns) -> Any:
    return pa.schema([POINT, *((name, pa.type_for_alias(kind)) for name, kind in columns.items())])


def arrays_of(rows: Rows, number: int, schema: Any) -> Iterator[Any]:
    """The point's number, and then each of the table's columns. NaN becomes a missing value."""
    for field in schema:
        given = number if field.name == POINT[0] else rows.columns.get(field.name)
        if given is None or isinstance(given, str | int):
            yield pa.repeat(pa.scalar(given, field.type), rows.size)
        else:
            yield pa.array(given, field.type, from_pandas=True)


@contextmanager
def _replacing(path: Path, open_writer: Callable[..., Any]) -> Iterator[Write]:
    """Takes at least one table, and appears only when it is whole."""
    writers: list[Any] = []

    def write(table: Any) -> None:
        if not writers:
            writers.append(opened.enter_context(open_writer(draft, table.schema)))
        writers[0].write_table(table)

    with drafting(path.parent) as draft:
        with ExitStack() as opened:
            yield write
        draft.replace(path)


def parquet_file(path: Path) -> AbstractContextManager[Write]:
    return _replacing(path, partial(pq.ParquetWriter, compression="zstd"))


@contextmanager
def csv_file(path: Path) -> Iterator[Write]:
    with _replacing(path, pyarrow.csv.CSVWriter) as write:
        yield lambda table: write(_without_formulas(table))


def _as_text(texts: Any) -> Any:
    """A spreadsheet would run a cell that begins like a formula, even within quotes."""
    return pc.replace_substring_regex(texts, _FORMULA_START, r"'\0")


def _without_formulas(table: Any) -> Any:
    columns = [_as_text(each) if pa.types.is_string(each.type) else each for each in table.columns]
    return pa.table(columns, names=_as_text(pa.array(table.column_names)).to_pylist())


class Dataset:
    """A folder of Parquet files, written in bounded memory. With no rows it has an empty one."""

    def __init__(self, folder: Path, points: PointTable, columns: Columns) -> None:
        self._folder, self._points = folder, points
        self.schema = schema_of(columns)
        self._waiting = [self.schema.empty_table()]
        self._waiting_rows = self._rows = 0
        self._writer: Any = None
        folder.mkdir(parents=True, exist_ok=True)
        for stale in files_in(folder):
            stale.unlink()

    def add_columns(self, *columns: Any) -> None:
        self._waiting.append(pa.table(list(columns), schema=self.schema))
        self._waiting_rows += len(columns[0])
        if self._waiting_rows >= BATCH_ROWS or len(self._waiting) >= 1024:
            self._flush()

    def close(self) -> None:
        if self._waiting:
            self._flush()
        if self._writer:
            self._writer.close()

    def _flush(self) -> None:
        table = self._points.before(pa.concat_tables(self._waiting))
        if self._writer is None:
            repeated = [*self._points.names, "seed", "name"]
            counters = {
                each.name: "DELTA_BINARY_PACKED"
                for each in table.schema
                if each.name in ("sample", "bin") and pa.types.is_integer(each.type)
            }
            path = self._folder / f"part-{self._rows // _ROWS_A_FILE:05}.parquet"
            self._writer = pq.ParquetWriter(
                path, table.schema, use_dictionary=repeated, column_encoding=counters
            )
        self._writer.write_table(table)
        if (self._rows + table.num_rows) // _ROWS_A_FILE > self._rows // _ROWS_A_FILE:
            self._writer.close()
            self._writer = None
        self._rows += table.num_rows
        self._waiting, self._waiting_rows = [], 0
