"""A segment: an immutable Parquet file with one row for each of some chunks."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from settled.store.migrations import format2, format3, format4
from settled.store.records.record import Record
from settled.versions import refuse_newer, stamp

Decoder = Callable[[format2.Columns], format2.Columns]

# In every format, `bins` has the 128-bit little-endian counts of the histograms and tallies.
_PIECE_BYTES = 4 << 20  # Parquet cannot hold a very large value
_ON_DEMAND = ("bins", "carried")


def _words_column(rows: list[NDArray[np.uint64]]) -> Any:
    buffers = list(map(pa.py_buffer, rows))
    if sum(map(len, buffers)) <= _PIECE_BYTES:  # a copy is quicker than an array for each row
        cells = [[data.to_pybytes()] if data.size else [] for data in buffers]
        return pa.array(cells, pa.large_list(pa.large_binary()))
    arrays = []
    for data in buffers:
        edges = np.append(np.arange(0, data.size, _PIECE_BYTES), data.size)
        pieces = pa.Array.from_buffers(
            pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), data]
        )
        arrays.append(pa.LargeListArray.from_arrays([0, len(pieces)], pieces))
    return pa.chunked_array(arrays)


def write_segment(path: Path, records: list[Record], numerics: int) -> None:
    schema = pa.schema(format4.COLUMNS, metadata=stamp(numerics))
    table = pa.Table.from_pydict(format4.encode(records), schema)
    table = table.append_column("bins", _words_column([record.bins() for record in records]))
    replicates, nothing = (record.state.replicates for record in records), np.empty(0, np.uint64)
    carried = [each.carried() if each else nothing for each in replicates]
    table = table.append_column("carried", _words_column(carried))
    pq.write_table(
        table,
        path,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_batch_size=16,
    )


@lru_cache(maxsize=len(_ON_DEMAND))
def _read_column(path: Path, name: str) -> Any:
    with pq.ParquetFile(path) as file:
        return file.read([name], use_threads=False).column(0)


def forget_bins() -> None:
    _read_column.cache_clear()


def _read_words(path: Path, name: str, row: int) -> NDArray[np.uint64]:
    pieces = _read_column(path, name)[row].values
    if not len(pieces):
        return np.empty(0, np.uint64)
    _, edges, data = pieces.buffers()
    first, last = np.frombuffer(edges, np.int64)[[pieces.offset, pieces.offset + len(pieces)]]
    return np.frombuffer(data, np.uint8)[first:last].view(np.uint64)


def read_segment(path: Path, segment: str, decode_format1: Decoder | None = None) -> list[Record]:
    with pq.ParquetFile(path) as file:
        refuse_newer(version := int(file.metadata.metadata[b"settled_format"]), path)
        names = [name for name in file.schema_arrow.names if name not in _ON_DEMAND]
        table = file.read(names, use_threads=False)
    decode = {1: decode_format1, 3: format3.decode, 4: format4.decode}.get(
        version
    ) or format2.decode
    rows = range(table.num_rows)
    in_file: format2.Columns = {
        name: [partial(_read_words, path, name, row) for row in rows] for name in _ON_DEMAND
    }
    in_file["segment"] = [segment] * len(rows)
    return format2.instances(Record, decode(table.to_pydict() | in_file) | in_file)
