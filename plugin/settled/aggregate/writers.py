"""Writes tables: small ones sorted at the end, large ones as a stream."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from settled.aggregate.point_table import PointTable
from settled.bookkeeping.seals import files_in
from settled.store.files import drafting

POINT = ("_point", pa.int64())
BATCH_ROWS = 1 << 19
_ROWS_A_FILE = 1 << 25
_ROWS_AS_TUPLES = 1 << 14


class Rows:
    """Collects rows that begin with their point's number."""

    def __init__(self, points: PointTable, columns: list[tuple[str, Any]]) -> None:
        self._points, self._schema = points, pa.schema([POINT, *columns])
        self._rows: list[tuple[Any, ...]] = []
        self._tables = [self._schema.empty_table()]

    def add(self, *row: Any) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_AS_TUPLES:
            self._pack()

    def table(self) -> Any:
        """In the config's order. NaN becomes a missing value."""
        self._pack()
        table = pa.concat_tables(self._tables)
        order = [(name, "ascending") for name in (POINT[0], "seed") if name in table.column_names]
        return self._points.before(table.sort_by(order))

    def _pack(self) -> None:
        if self._rows:
            columns = zip(self._schema, zip(*self._rows, strict=True), strict=True)
            arrays = [pa.array(values, field.type, from_pandas=True) for field, values in columns]
            self._tables.append(pa.table(arrays, schema=self._schema))
            self._rows = []


def write_parquet(path: Path, table: Any) -> None:
    with drafting(path.parent) as draft:
        pq.write_table(table, draft, compression="zstd")
        draft.replace(path)


def write_csv(path: Path, table: Any) -> None:
    if "label" in table.column_names:
        # A spreadsheet would run a label that begins like a formula.
        labels = [
            f"'{label}" if label and label[0] in "=+-@\t\r" else label
            for label in table["label"].to_pylist()
        ]
        table = table.set_column(0, "label", pa.array(labels, pa.string()))
    with drafting(path.parent) as draft:
        pyarrow.csv.write_csv(table, draft)
        draft.replace(path)


class Dataset:
    """A folder of Parquet files, written in bounded memory. With no rows it has an empty one."""

    def __init__(self, folder: Path, points: PointTable, columns: list[tuple[str, Any]]) -> None:
        self._folder, self._points = folder, points
        self.schema = pa.schema([POINT, *columns])
        self._waiting = [self.schema.empty_table()]
        self._waiting_rows = self._rows = 0
        self._writer: Any = None
        folder.mkdir(parents=True, exist_ok=True)
        for stale in files_in(folder):
            stale.unlink()

    def add(self, columns: list[Any]) -> None:
        self._waiting.append(pa.table(columns, schema=self.schema))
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
                name: "DELTA_BINARY_PACKED"
                for name in ("sample", "bin")
                if name in table.column_names
            }
            counters = {
                name: kind
                for name, kind in counters.items()
                if pa.types.is_integer(table[name].type)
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
