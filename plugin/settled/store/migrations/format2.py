"""A record as a row of a segment, in format 2. Nothing here may change: write a format 3.

Binary columns are little-endian arrays of the types below. An exact sum is a two's complement
integer of 272 bytes, in units of 2^-1074.
"""

import json
from dataclasses import fields
from functools import cache
from itertools import accumulate, pairwise, starmap
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from settled.stats.state import COMPONENT, State, Totals, rung_dtype
from settled.store.records.record import Attempt, EventPart, Record

T = TypeVar("T")
Columns = dict[str, list[Any]]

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
    stored = np.dtype([("samples", "<f8"), ("events", "<f8"), *sums])
    held = rung_dtype(components, pairs)
    return held if held == stored else stored  # one object, so that nothing is converted


def _by_name(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if array.dtype is dtype:
        return array
    result = np.zeros(len(array), dtype)
    for name in dtype.names or ():
        result[name] = array[name]
    return result


def _digits(sums: NDArray[np.int64]) -> bytes:
    return sums.astype("<u4").tobytes()


def encode(records: list[Record]) -> Columns:
    states, attempt = [record.state for record in records], attrgetter(*_ATTEMPT)
    columns = {
        **{name: list(map(attrgetter(name), records)) for name in (*_LABELS, "budget")},
        **{name: list(map(attrgetter(name), states)) for name in _COUNTS},
        "pairs": [_json_list(state.pairs) for state in states],
        "event_parts": [_json_list([(p.file, p.row_group) for p in r.events]) for r in records],
        "attempts": [_json_list(list(map(attempt, record.attempts))) for record in records],
        "weighted_bins": [_digits(state.weighted_bins) for state in states],
        "rungs": [
            _by_name(s.rungs, stored_rung(len(s.totals.components), len(s.pairs))).tobytes()
            for s in states
        ],
    }
    for prefix, field in (("", "totals"), ("whole_tile_", "whole_tiles")):
        totals = list(map(attrgetter(field), states))
        columns[f"{prefix}components"] = [
            each and _by_name(each.components, _COMPONENT).tobytes() for each in totals
        ]
        columns[f"{prefix}products"] = [each and _digits(each.products) for each in totals]
    return columns


def _json_list(items: list[Any]) -> str:
    return json.dumps(items) if items else "[]"


def _parsed(cells: list[str]) -> list[Any]:
    return list(json.loads(f"[{','.join(cells)}]"))


def _arrays(cells: list[bytes | None], stored: np.dtype[Any]) -> list[NDArray[Any]]:
    """Of components or of exact sums. A missing cell gives an empty array."""
    joined = np.frombuffer(b"".join(filter(None, cells)), stored)
    held = _by_name(joined, COMPONENT) if stored.names else joined.astype(np.int64)
    ends = accumulate((len(cell or b"") // stored.itemsize for cell in cells), initial=0)
    return [held[begin:end] for begin, end in pairwise(ends)]


def _totals(components: list[bytes | None], products: list[bytes | None]) -> list[Any]:
    arrays = zip(_arrays(components, _COMPONENT), _arrays(products, _EXACT_SUM), strict=True)
    return [
        None if cell is None else Totals(*both)
        for cell, both in zip(components, arrays, strict=True)
    ]


def _rungs(cell: bytes, totals: Totals) -> NDArray[Any]:
    counts = len(totals.components), len(totals.products)
    return _by_name(np.frombuffer(cell, stored_rung(*counts)), rung_dtype(*counts))


def histories(columns: Columns) -> Columns:
    """The fields of the records that format 1 stores in the same way."""
    in_order = itemgetter(*map(_ATTEMPT.index, Attempt._fields))
    return {
        "events": [list(starmap(EventPart, parts)) for parts in _parsed(columns["event_parts"])],
        "attempts": [
            [Attempt(*in_order(a)) for a in each] for each in _parsed(columns["attempts"])
        ],
    }


def decode(columns: Columns) -> Columns:
    """The records' fields, except those that depend on their file."""
    totals = _totals(columns["components"], columns["products"])
    states = columns | {
        "pairs": [list(map(tuple, pairs)) for pairs in _parsed(columns["pairs"])],
        "totals": totals,
        "whole_tiles": _totals(columns["whole_tile_components"], columns["whole_tile_products"]),
        "weighted_bins": _arrays(columns["weighted_bins"], _EXACT_SUM),
        "rungs": list(map(_rungs, columns["rungs"], totals)),
    }
    return columns | histories(columns) | {"state": instances(State, states)}


def instances(kind: type[T], columns: Columns) -> list[T]:
    """Of a dataclass, from a column for each of its fields. The last ones may have defaults."""
    names = [field.name for field in fields(kind) if field.name in columns]  # type: ignore[arg-type]
    return list(map(kind, *map(columns.__getitem__, names)))
