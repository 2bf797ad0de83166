"""Takes a table's rows in the store's order and gives them in the config's, in bounded memory."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from settled.results.tables.writers import BATCH_ROWS, POINT, schema_of
from settled.stats.report import Columns

# A batch reads every block that has one of its points, so blocks are small.
_BLOCK_ROWS = 1 << 14


class Spill:
    """Holds tables: the first in memory, and the rest in a file that has no name."""

    def __init__(self, folder: Path, scratch: ExitStack) -> None:
        self._folder, self._scratch = folder, scratch
        self._room = BATCH_ROWS

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._scratch.enter_context(tempfile.TemporaryFile(dir=self._folder))

    def hold(self, table: Any) -> Callable[[], Any]:
        if len(table) <= self._room:
            self._room -= len(table)
            return lambda: table
        start = self._file.seek(0, 2)
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with pa.ipc.new_stream(self._file, table.schema, options=options) as writer:
            writer.write_table(table)
        return lambda: self._read(start)

    def _read(self, start: int) -> Any:
        self._file.seek(start)
        return pa.ipc.open_stream(self._file).read_all()


class OrderedRows:
    """Each row begins with its point's number. NaN becomes a missing value."""

    def __init__(self, columns: Columns, points: int, spill: Spill) -> None:
        self.schema, self._spill = schema_of(columns), spill
        self._counts = np.zeros(points, int)
        self._tuples: list[tuple[Any, ...]] = []
        self._open: list[Any] = []
        self._open_rows = 0
        self._blocks: list[tuple[NDArray[np.int64], Callable[[], Any]]] = []

    def add(self, *row: Any) -> None:
        self._tuples.append(row)
        if len(self._tuples) >= _BLOCK_ROWS:
            self._pack_tuples()

    def add_columns(self, *columns: Any) -> None:
        arrays = [
            pa.array(values, field.type, from_pandas=True)
            for field, values in zip(self.schema, columns, strict=True)
        ]
        self._open.append(pa.table(arrays, schema=self.schema))
        self._open_rows += len(arrays[0])
        if self._open_rows >= _BLOCK_ROWS:
            self._close_block()

    def batches(self, numbers: NDArray[Any], lines: NDArray[Any]) -> Iterator[Any]:
        """At least one. They have these points' rows in turn, numbered by `lines` instead."""
        self._pack_tuples()
        self._close_block()
        batch = (np.cumsum(self._counts[numbers]) - 1).clip(0) // BATCH_ROWS
        for places in np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(batch)) + 1):
            table, sizes = self._rows_of(numbers[places]), self._counts[numbers[places]]
            firsts = np.searchsorted(table[POINT[0]].to_numpy(), numbers[places])
            rows = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
            yield table.take(rows).set_column(0, POINT[0], [np.repeat(lines[places], sizes)])

    def _rows_of(self, numbers: NDArray[Any]) -> Any:
        wanted = np.zeros(len(self._counts), bool)
        wanted[numbers] = True
        blocks = (read() for held, read in self._blocks if wanted[held].any())
        parts = [block.filter(wanted[block[POINT[0]].to_numpy()]) for block in blocks]
        order = [(name, "ascending") for name in (POINT[0], "seed") if name in self.schema.names]
        return pa.concat_tables([self.schema.empty_table(), *parts]).sort_by(order)

    def _pack_tuples(self) -> None:
        rows, self._tuples = self._tuples, []
        if rows:
            self.add_columns(*zip(*rows, strict=True))

    def _close_block(self) -> None:
        if self._open:
            block = pa.concat_tables(self._open).combine_chunks()
            held, counts = np.unique(block[POINT[0]].to_numpy(), return_counts=True)
            self._counts[held] += counts
            self._blocks.append((held, self._spill.hold(block)))
            self._open, self._open_rows = [], 0
