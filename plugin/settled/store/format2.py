"""A record as a row of a segment, in format 2. Nothing here may change: write a format 3.

Binary columns are little-endian arrays of the types below. An exact sum is a two's complement
integer of 272 bytes, in units of 2^-1074.
"""

import json
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from settled.statistics.state import COMPONENT, State, Totals, rung_dtype
from settled.store.record import Attempt, EventPart, Record

_LABELS = ("key", "platform", "stop_key", "status")
_COUNTS = ("begin", "samples", "events", "probe_samples", "probe_hash", "coarse_weights")
_ATTEMPT = (
    *("started", "host", "backend", "device", "compiler"),
    *("samples_from", "samples_drawn", "launches", "seconds"),
)
_ARRAYS = (
    *("components", "products", "whole_tile_components", "whole_tile_products"),
    *("weighted_bins", "rungs"),
)
COLUMNS = [
    *((name, pa.string()) for name in (*_LABELS, "pairs", "event_parts", "attempts")),
    *((name, pa.uint64()) for name in ("budget", *_COUNTS)),
    *((name, pa.large_binary()) for name in _ARRAYS),
]

_EXACT_SUM = np.dtype(("<u4", 68))
_COMPONENT = np.dtype(
    [
        *(("shift", "<f8"), ("nonzero", "<u8")),
        *(("lowest", "<f8"), ("lowest_at", "<u8"), ("highest", "<f8"), ("highest_at", "<u8")),
        ("power", "<u4", (4, 68)),
    ]
)


@cache
def stored_rung(components: int, pairs: int) -> np.dtype[Any]:
    component = [("power", "<f8", 4), ("shift", "<f8"), ("nonzero", "<f8"), ("spread", "<f8")]
    sums = [("components", component, (components,)), ("products", "<f8", (pairs,))]
    return np.dtype([("samples", "<f8"), ("events", "<f8"), *sums])


def _by_name(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    result = np.zeros(len(array), dtype)
    for name in dtype.names or ():
        result[name] = array[name]
    return result


def _sums(content: bytes) -> NDArray[np.int64]:
    return np.frombuffer(content, _EXACT_SUM).astype(np.int64)


def encode(record: Record) -> dict[str, Any]:
    state = record.state
    rung = stored_rung(len(state.totals.components), len(state.pairs))
    row = {
        **{name: getattr(record, name) for name in (*_LABELS, "budget")},
        **{name: getattr(state, name) for name in _COUNTS},
        "pairs": json.dumps(state.pairs),
        "event_parts": json.dumps([[part.file, part.row_group] for part in record.events]),
        "attempts": json.dumps([[getattr(a, name) for name in _ATTEMPT] for a in record.attempts]),
        "weighted_bins": state.weighted_bins.astype("<u4").tobytes(),
        "rungs": _by_name(state.rungs, rung).tobytes(),
    }
    for prefix, totals in (("", state.totals), ("whole_tile_", state.whole_tiles)):
        row[f"{prefix}components"] = totals and _by_name(totals.components, _COMPONENT).tobytes()
        row[f"{prefix}products"] = totals and totals.products.astype("<u4").tobytes()
    return row


def history_of(row: dict[str, Any]) -> dict[str, Any]:
    """The fields of a record that format 1 stores in the same way."""
    return {
        "events": [EventPart(file, group) for file, group in json.loads(row["event_parts"])],
        "attempts": [
            Attempt(**dict(zip(_ATTEMPT, values, strict=True)))
            for values in json.loads(row["attempts"])
        ],
    }


def decode(row: dict[str, Any]) -> dict[str, Any]:
    """The record's fields, except those that depend on its file."""

    def totals(prefix: str) -> Totals:
        components = np.frombuffer(row[f"{prefix}components"], _COMPONENT)
        return Totals(_by_name(components, COMPONENT), _sums(row[f"{prefix}products"]))

    every, pairs = totals(""), [(a, b) for a, b in json.loads(row["pairs"])]
    counts = len(every.components), len(pairs)
    state = State(
        **{name: row[name] for name in _COUNTS},
        pairs=pairs,
        totals=every,
        whole_tiles=None if row["whole_tile_components"] is None else totals("whole_tile_"),
        weighted_bins=_sums(row["weighted_bins"]),
        rungs=_by_name(np.frombuffer(row["rungs"], stored_rung(*counts)), rung_dtype(*counts)),
    )
    return {name: row[name] for name in (*_LABELS, "budget")} | history_of(row) | {"state": state}
