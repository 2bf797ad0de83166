"""Sorts a job's events and streams them to Parquet, while the kernel goes on."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from settled.store.blobs.blobs import Blobs
from settled.store.blobs.checksums import publish
from settled.store.files import writing_to
from settled.store.records.record import EventPart
from settled.versions import stamp

_GROUP_BYTES = 16 << 20
_SORTERS = 3
_MOST_GROUP_ROWS = 1 << 22  # bounds a reader's memory, whatever the buffer's capacity
_MOST_IN_FLIGHT = 4


def _order(samples: NDArray[np.uint64]) -> NDArray[Any]:
    """A stable order. Sorting one packed word is many times faster than argsort."""
    slot_bits = len(samples).bit_length()
    offsets = samples - samples.min()
    if int(offsets.max()).bit_length() + slot_bits > 64:
        return np.argsort(samples, kind="stable")
    offsets <<= np.uint64(slot_bits)
    offsets |= np.arange(len(samples), dtype=np.uint64)
    offsets.sort()
    offsets &= np.uint64((1 << slot_bits) - 1)
    return np.asarray(offsets.view(np.int64))


def _sorted_table(batches: list[NDArray[Any]], numerics: int) -> Any:
    columns = {
        name: np.concatenate([batch[name] for batch in batches])
        for name in batches[0].dtype.names or ()
    }
    order = _order(columns["sample"])
    for name, column in columns.items():
        columns[name] = column = column.take(order)
        if column.dtype.kind == "f":
            column[np.isnan(column)] = np.nan  # backends differ in a NaN's bits
    return pa.table(columns, metadata=stamp(numerics))


class EventWriter:
    """Each row group holds one chunk's events. A file holds all that one commit adds."""

    def __init__(self, blobs: Blobs, folder: str, numerics: int) -> None:
        self._blobs, self._folder, self._numerics = blobs, folder, numerics
        self._batches: list[NDArray[Any]] = []
        self._batch_bytes = 0
        self._parts: list[EventPart] = []
        self._row_groups = 0
        self._in_flight: deque[Future[None]] = deque()
        self._sorters, self._scribe = ThreadPoolExecutor(_SORTERS), ThreadPoolExecutor(1)
        self._drafting = ExitStack()
        self._draft: Path | None = None
        self._writer: Any = None

    def add(self, batch: NDArray[Any]) -> None:
        self._batches.append(batch)
        self._batch_bytes += batch.nbytes
        if self._batch_bytes >= _GROUP_BYTES:
            self._hand_over()

    def take_parts(self) -> list[EventPart]:
        """Where the events added since the last call will be, once they are published."""
        self._hand_over()
        parts, self._parts = self._parts, []
        return parts

    def publish(self) -> str:
        """Makes the parts taken so far durable. Returns their file's name."""
        self._wait(0)
        if self._draft is None:
            return ""
        with self._drafting:
            self._writer.close()
            name = publish(self._blobs, f"{self._folder}events", self._draft)
        self._draft, self._writer, self._row_groups = None, None, 0
        return name.removeprefix(self._folder)

    def close(self) -> None:
        """Drops whatever has not been published."""
        self._scribe.shutdown(cancel_futures=True)
        self._sorters.shutdown(cancel_futures=True)
        with self._drafting, suppress(OSError):
            if self._writer:
                self._writer.close()

    def _hand_over(self) -> None:
        if self._batches:
            self._wait(_MOST_IN_FLIGHT - 1)
            table = self._sorters.submit(_sorted_table, self._batches, self._numerics)
            self._in_flight.append(self._scribe.submit(self._write, table))
            for _ in range(0, sum(map(len, self._batches)), _MOST_GROUP_ROWS):
                self._parts.append(EventPart("", self._row_groups))
                self._row_groups += 1
            self._batches, self._batch_bytes = [], 0

    def _wait(self, most: int) -> None:
        while len(self._in_flight) > most:
            self._in_flight.popleft().result()

    def _write(self, sorting: Future[Any]) -> None:
        table = sorting.result()
        if self._draft is None:
            self._draft = self._drafting.enter_context(self._blobs.draft(self._folder))
        with writing_to(self._draft.parent):
            if self._writer is None:
                self._writer = pq.ParquetWriter(
                    self._draft,
                    table.schema,
                    compression="none",
                    use_dictionary=False,
                    write_statistics=False,
                    column_encoding={"sample": "DELTA_BINARY_PACKED"},
                )
            self._writer.write_table(table, row_group_size=_MOST_GROUP_ROWS)
