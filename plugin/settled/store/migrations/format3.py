"""A record as a row of a segment, in format 3. Nothing here may change: write a format 4.

It has the columns of format 2, and three more for quantile() and tail_mean(). `tail_tables` is a
JSON list of [key, occupied slots, words of each]. `tail_counts` has for each of those in turn its
slots and then their words, all of 64 bits and little-endian. `readings` is a JSON object, with a
value and a half-width for each rung.
"""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from settled.stats.tails.counts import TailCounts
from settled.store.migrations import format2
from settled.store.migrations.format2 import Columns
from settled.store.records.record import Record

COLUMNS = [
    *format2.COLUMNS,
    *(("tail_tables", pa.string()), ("tail_counts", pa.large_binary()), ("readings", pa.string())),
]


def _packed(tails: Mapping[str, TailCounts]) -> bytes:
    arrays = (array for each in tails.values() for array in (each.slots, each.words))
    return b"".join(array.astype("<u8").tobytes() for array in arrays)


def _unpacked(tables: str, content: bytes) -> dict[str, TailCounts]:
    words, tails = np.frombuffer(content, "<u8"), {}
    for key, count, width in json.loads(tables):
        slots, own, words = np.split(words, [count, count * (1 + width)])
        tails[key] = TailCounts(slots.astype(np.int64), own.reshape(count, width))
    return tails


def encode(records: list[Record]) -> Columns:
    states = [record.state for record in records]
    return format2.encode(records) | {
        "tail_tables": [
            json.dumps([[key, *own.words.shape] for key, own in s.tails.items()]) for s in states
        ],
        "tail_counts": [_packed(state.tails) for state in states],
        "readings": [
            json.dumps({key: own.tolist() for key, own in s.readings.items()}) for s in states
        ],
    }


def _readings(cell: str) -> dict[str, NDArray[np.float64]]:
    return {key: np.array(own, float).reshape(-1, 2) for key, own in json.loads(cell).items()}


def decode(columns: Columns) -> Columns:
    tails = list(map(_unpacked, columns["tail_tables"], columns["tail_counts"]))
    readings = list(map(_readings, columns["readings"]))
    return format2.decode(columns | {"tails": tails, "readings": readings})
