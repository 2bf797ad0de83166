"""Reads the rows of formats 2, 3 and 4, each of which added columns to the one before.

Binary columns are little-endian arrays. An exact sum has 68 digits of 32 bits, lowest first.

- Format 2 has the sums, and `bins`: the 128-bit counts of the histograms and then the tallies.
- Format 3 adds tables of words, and `readings`. `tail_tables` is a JSON list of [key, occupied
  slots, words of each], and `tail_counts` has each table's slots and then its words.
- Format 4 adds Sobol replicates and chains. Release 0.5 also put each contrast's sums among the
  tables, and the doubts among the readings.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.stats.state import Array
from settled.store.records.cells import read_cell
from settled.store.records.segment import Columns

Row = dict[str, Any]
Named = Iterator[tuple[str, Array | Callable[[], Array]]]

_ON_DEMAND = {"bins", "carried"}
_CONTRAST = "contrast "
DIGITS = 68
_EXTREMES = [("lowest", "<f8"), ("lowest_at", "<u8"), ("highest", "<f8"), ("highest_at", "<u8")]
_BESIDE_POWERS = [("shift", "<f8"), ("nonzero", "<u8"), *_EXTREMES]
COMPONENT = np.dtype([*_BESIDE_POWERS, ("power", "<u4", (4, DIGITS))])
_CONTRAST_TOTALS = np.dtype([*_BESIDE_POWERS, ("power", "<i8", (4, DIGITS))])
_COUNTS = [("samples", "<f8"), ("events", "<f8")]
_AT_RUNG = np.dtype([("power", "<f8", 4), ("shift", "<f8"), ("nonzero", "<f8"), ("spread", "<f8")])
_DOUBT = np.dtype(
    [
        *(("kind", "<u8"), ("component", "<u8")),
        *((name, "<f8") for name in ("since", "until", "chance", "shift")),
    ]
)


@cache
def rung_dtype(components: int, pairs: int) -> np.dtype[Any]:
    sums = [("components", _AT_RUNG, (components,)), ("products", "<f8", (pairs,))]
    return np.dtype([*_COUNTS, *sums])


def _exact_sums(cell: bytes) -> Array:
    return np.frombuffer(cell, "<u4").reshape(-1, DIGITS)


def _sums(row: Row) -> Named:
    totals, pairs = np.frombuffer(row["components"], COMPONENT), json.loads(row["pairs"])
    rungs = np.frombuffer(row["rungs"], rung_dtype(len(totals), len(pairs)))
    is_partial = row["whole_tile_components"] is not None
    yield "rungs.1/counts", rungs[["samples", "events"]].astype(_COUNTS)
    yield "moments.1/totals", totals
    yield "moments.1/rungs", rungs["components"]
    if is_partial:
        yield "moments.1/whole_tiles", np.frombuffer(row["whole_tile_components"], COMPONENT)
    if pairs:
        yield "covariances.1/pairs", np.array(pairs)
        yield "covariances.1/totals", _exact_sums(row["products"])
        yield "covariances.1/rungs", rungs["products"]
    if pairs and is_partial:
        yield "covariances.1/whole_tiles", _exact_sums(row["whole_tile_products"])


def _bins(row: Row, model: Declaration) -> Named:
    slots = sum(each.histogram.bins + 2 for each in model.outputs.values() if each.histogram)
    if slots:
        yield "histograms.1/counts", lambda: row["bins"]().reshape(-1, 2)[:slots]
    if row["weighted_bins"]:
        yield "histograms.1/weights", _exact_sums(row["weighted_bins"])
    if model.tallies:
        yield "tallies.1/bins", lambda: row["bins"]().reshape(-1, 2)[slots:]
        yield "tallies.1/coarse_weights", np.array(row["coarse_weights"], "<u8")


def _replicates(row: Row) -> Named:
    if row.get("replicates") is None:
        return
    are_chains, shape, layout = json.loads(row["replicates"])
    sums = np.frombuffer(row["replicate_sums"], "<f8").reshape(shape)
    if are_chains:
        yield "chains.1/replicate_rungs", sums
        yield "chains.1/states", row["carried"]
        yield "chains.1/layout", np.array(layout)
    else:
        yield "sobol.1/replicate_rungs", sums
        yield "sobol.1/replicate_totals", lambda: row["carried"]().reshape(-1, shape[2] - 1, DIGITS)


def _readings(row: Row) -> Named:
    for key, numbers in json.loads(row.get("readings", "{}")).items():
        if key != "doubts":
            yield f"tails.1/readings/{key}", np.array(numbers, "<f8").reshape(-1, 2)
            continue
        doubts = []
        for component, since, until, chance, shift, _ in np.reshape(numbers, (-1, 6)).tolist():
            kind = 0 if not chance else 2 if shift else 1
            doubts.append((kind, int(component), since, until, chance, shift))
        yield "doubts.1/found", np.array(doubts, _DOUBT)


def _tables(row: Row) -> Iterator[tuple[str, Array, Array]]:
    rest = np.frombuffer(row.get("tail_counts", b""), "<u8")
    for key, count, width in json.loads(row.get("tail_tables", "[]")):
        slots, words, rest = np.split(rest, [count, count * (1 + width)])
        yield key, slots.astype("<i8"), words.reshape(count, width)


def _contrasts(tables: list[tuple[str, Array, Array]], of_outputs: dict[str, Any]) -> Named:
    """A table has the words that are not 0 in all that a state holds of one component."""
    rungs = len(of_outputs["rungs.1/counts"])
    fields: list[Any] = [("totals", _CONTRAST_TOTALS), ("rungs", _AT_RUNG, (rungs,))]
    if is_partial := "moments.1/whole_tiles" in of_outputs:
        fields += [("whole_tiles", _CONTRAST_TOTALS)]
    if (sobol := of_outputs.get("sobol.1/replicate_rungs")) is not None:
        rows, _, width = sobol.shape
        fields += [("sums", "<f8", (rows, width)), ("carried", "<u8", (width - 1, DIGITS))]
    found = np.zeros(len(tables), fields)
    for own, (_, slots, words) in zip(
        found.view("<u8").reshape(len(tables), -1), tables, strict=True
    ):
        own[slots] = words[:, 0]
    yield "contrasts.1/keys", np.array([key.removeprefix(_CONTRAST) for key, _, _ in tables])
    yield "contrasts.1/totals", found["totals"].astype(COMPONENT)
    yield "contrasts.1/rungs", found["rungs"].T
    if is_partial:
        yield "contrasts.1/whole_tiles", found["whole_tiles"].astype(COMPONENT)
    if sobol is not None:
        yield "contrasts.1/replicate_rungs", found["sums"].swapaxes(0, 1)
        yield "contrasts.1/replicate_totals", found["carried"].copy


def _arrays(row: Row, model: Declaration) -> dict[str, Any]:
    arrays = dict([*_sums(row), *_bins(row, model), *_replicates(row), *_readings(row)])
    contrasts = []
    for key, slots, words in _tables(row):
        if key.startswith(_CONTRAST):
            contrasts.append((key, slots, words))
        else:
            arrays |= {f"tails.1/slots/{key}": slots, f"tails.1/words/{key}": words}
    return arrays | dict(_contrasts(contrasts, arrays) if contrasts else ())


def _words(path: Path, column: str, number: int) -> Array:
    return read_cell(path, column, number).view("<u8")


def migrate(
    model: Declaration, file: Any, path: Path, as_format2: Callable[[Row], Row] = dict
) -> Columns:
    """The columns that format 5 has too mean what they did."""
    table = file.read(sorted(set(file.schema_arrow.names) - _ON_DEMAND), use_threads=False)
    rows = [
        as_format2(row) | {name: partial(_words, path, name, number) for name in _ON_DEMAND}
        for number, row in enumerate(table.to_pylist())
    ]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return columns | {"arrays": [_arrays(row, model) for row in rows]}
