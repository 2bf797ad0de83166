"""A segment: an immutable Parquet file with one row for each of some chunks."""

import json
from dataclasses import fields
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from settled.engine.state import State
from settled.store.files import drafting, publish
from settled.store.record import Attempt, EventPart, Record
from settled.versions import STAMP, refuse_newer

_STATE_FIELDS = [field.name for field in fields(State)]
_SCHEMA = pa.schema(
    [
        *(
            (name, pa.string())
            for name in ("key", "platform", "rule", "status", "event_parts", "attempts")
        ),
        *(
            (field.name, pa.uint64() if field.type is int else pa.large_binary())
            for field in fields(State)
        ),
        ("bins", pa.large_list(pa.large_binary())),
    ],
    metadata=STAMP,
)
_PIECE_BYTES = 4 << 20  # Parquet cannot hold a very large value


def _bins_column(records: list[Record]) -> Any:
    rows = []
    for record in records:
        data = pa.py_buffer(record.bins())
        edges = np.append(np.arange(0, data.size, _PIECE_BYTES), data.size)
        pieces = pa.Array.from_buffers(
            pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), data]
        )
        rows.append(pa.LargeListArray.from_arrays([0, len(pieces)], pieces))
    return pa.chunked_array(rows)


def write_segment(folder: Path, records: list[Record]) -> Path:
    """Its name begins with the least and the greatest key in it."""
    columns = {
        name: [getattr(record, name) for record in records]
        for name in ("key", "platform", "rule", "status")
    }
    columns["event_parts"] = [json.dumps(record.events) for record in records]
    columns["attempts"] = [json.dumps(record.attempts) for record in records]
    columns |= {name: [getattr(record.state, name) for record in records] for name in _STATE_FIELDS}
    table = pa.table({**columns, "bins": _bins_column(records)}, schema=_SCHEMA)
    with drafting(folder) as draft:
        pq.write_table(
            table,
            draft,
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
            write_batch_size=16,
        )
        return publish(draft, f"{min(columns['key'])}-{max(columns['key'])}")


@lru_cache(maxsize=1)
def _read_bins_column(path: Path) -> Any:
    with pq.ParquetFile(path) as file:
        return file.read(["bins"], use_threads=False).column(0)


def forget_bins() -> None:
    _read_bins_column.cache_clear()


def _read_bins(path: Path, row: int) -> NDArray[np.uint64]:
    pieces = _read_bins_column(path)[row].values
    if not len(pieces):
        return np.empty(0, np.uint64)
    _, edges, data = pieces.buffers()
    first, last = np.frombuffer(edges, np.int64)[[pieces.offset, pieces.offset + len(pieces)]]
    return np.frombuffer(data, np.uint8)[first:last].view(np.uint64)


def read_segment(path: Path) -> list[Record]:
    with pq.ParquetFile(path) as file:
        refuse_newer(int(file.metadata.metadata[b"settled_format"]), path)
        rows = file.read(_SCHEMA.names[:-1], use_threads=False).to_pylist()
    return [
        Record(
            row["key"],
            row["platform"],
            row["rule"],
            row["status"],
            State(*(row[name] for name in _STATE_FIELDS)),
            partial(_read_bins, path, number),
            [EventPart(*part) for part in json.loads(row["event_parts"])],
            [Attempt(*attempt) for attempt in json.loads(row["attempts"])],
            path,
        )
        for number, row in enumerate(rows)
    ]
