"""A segment in format 5: a Parquet file with a row for each of some records.

Nothing here knows an array's name, so a new statistic needs no new format.
"""

import json
from collections.abc import Callable
from functools import partial
from itertools import starmap, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from settled.stats.state import Arrays, State
from settled.store.records.cells import Cell, cells_of, column_of, read_cell
from settled.store.records.packing import pack, unpack
from settled.store.records.record import Attempt, EventPart, Record
from settled.versions import FORMAT, refuse_newer, stamp

Columns = dict[str, list[Any]]
# Brings an earlier format's file up to date: it gives the columns, with `arrays` unpacked.
Migration = Callable[[Any, Path], Columns]

_LABELS = ("key", "platform", "stop_key", "status")
_COUNTERS = ("begin", "samples", "events", "probe_samples", "probe_hash")
_PLAIN = pa.schema(
    [
        *((name, pa.string()) for name in (*_LABELS, "event_parts", "attempts")),
        *((name, pa.uint64()) for name in ("budget", *_COUNTERS)),
        ("contents", pa.large_string()),
    ]
)


def write_segment(path: Path, records: list[Record], numerics: int) -> None:
    states = [record.state for record in records]
    contents, small, large = zip(*(pack(state.arrays) for state in states), strict=True)
    plain = {
        **{name: list(map(attrgetter(name), records)) for name in (*_LABELS, "budget")},
        **{name: list(map(attrgetter(name), states)) for name in _COUNTERS},
        "event_parts": [json.dumps(each.events) if each.events else "[]" for each in records],
        "attempts": [json.dumps(each.attempts) for each in records],
        "contents": contents,
    }
    table = pa.Table.from_pydict(plain, _PLAIN).append_column("small", column_of(small))
    for number, cells in enumerate(zip_longest(*large, fillvalue=b"")):
        table = table.append_column(f"large_{number}", column_of(cells))
    pq.write_table(
        table.replace_schema_metadata(stamp(numerics)),
        path,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_batch_size=16,
    )


def _read_large(path: Path, row: int, number: int) -> Cell:
    return read_cell(path, f"large_{number}", row)


def _columns(file: Any, path: Path) -> Columns:
    table = file.read([*_PLAIN.names, "small"], use_threads=False)
    columns: Columns = table.drop_columns("small").to_pydict()
    rows = enumerate(zip(columns["contents"], cells_of(table["small"]), strict=True))
    arrays: list[Arrays] = [unpack(*both, partial(_read_large, path, row)) for row, both in rows]
    return columns | {"arrays": arrays}


def _parsed(kind: type[Any], cells: list[str]) -> list[list[Any]]:
    return [list(starmap(kind, each)) for each in json.loads(f"[{','.join(cells)}]")]


def read_segment(path: Path, name: str, migration: Migration) -> list[Record]:
    """`name` is the segment's in the store."""
    with pq.ParquetFile(path) as file:
        refuse_newer(version := int(file.metadata.metadata[b"settled_format"]), path)
        columns = (_columns if version == FORMAT else migration)(file, path)
    fields = (
        *(columns[field] for field in (*_LABELS, "budget")),
        map(State, *(columns[field] for field in (*_COUNTERS, "arrays"))),
        _parsed(EventPart, columns["event_parts"]),
        _parsed(Attempt, columns["attempts"]),
    )
    return list(map(partial(Record, segment=name), *fields))
