"""Reads the rows of format 1, which held the kernel's memory, as those of format 2."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from settled.plan.stop_rule import StopRule
from settled.spec.declaration.declaration import Declaration
from settled.stats.estimator import definitions
from settled.stats.state import Array
from settled.store.migrations import formats2to4
from settled.store.migrations.first_order_stops import first_order_key
from settled.store.migrations.formats2to4 import COMPONENT, DIGITS, Row, rung_dtype
from settled.store.records.segment import Columns

_SIGN = np.uint64(1 << 63)
_EXTREMUM = [("rank", "<u8"), ("sample", "<u8"), ("lock", "<u8")]
_COMPONENT = np.dtype(
    [
        *(("shift", "<f8"), ("nonzero", "<u8")),
        *(("lowest", _EXTREMUM), ("highest", _EXTREMUM), ("power", "<i8", (4, DIGITS))),
    ]
)


def _components(memory: Array) -> bytes:
    """An extremum was kept as a maximum, in bits that are ordered as the values are."""
    found = np.empty(len(memory), COMPONENT)
    for name in ("shift", "nonzero", "power"):
        found[name] = memory[name]
    for name, sign in (("lowest", -1.0), ("highest", 1.0)):
        rank = memory[name]["rank"]
        found[name] = 0.0 + sign * np.where(rank & _SIGN, rank ^ _SIGN, ~rank).view(np.float64)
        found[f"{name}_at"] = memory[name]["sample"]
    return found.tobytes()


def _as_format2(written_by: Declaration, stop_keys: dict[str, str], row: Row) -> Row:
    """The kernel had room for one component and one pair, even if the model had none."""
    pairs = len(written_by.pairs)
    room = (len(row["totals"]) - pairs * DIGITS * 8) // _COMPONENT.itemsize
    components = room if written_by.outputs else 0
    memory = [("components", _COMPONENT, (room,)), ("products", "<i8", (pairs or 1, DIGITS))]
    changed: Row = {"whole_tile_components": None}
    for prefix, cell in (("", row["totals"]), ("whole_tile_", row["whole_tiles"])):
        for totals in np.frombuffer(cell or b"", memory):
            changed[f"{prefix}components"] = _components(totals["components"][:components])
            changed[f"{prefix}products"] = totals["products"][:pairs].astype("<u4").tobytes()
    padded = np.frombuffer(row["rungs"], rung_dtype(room, pairs or 1))
    rungs = np.empty(len(padded), rung_dtype(components, pairs))
    rungs["samples"], rungs["events"] = padded["samples"], padded["events"]
    rungs["components"] = padded["components"][:, :components]
    rungs["products"] = padded["products"][:, :pairs]
    return {
        **row,
        **changed,
        "rungs": rungs.tobytes(),
        "weighted_bins": np.frombuffer(row["weighted_bins"], "<i8").astype("<u4").tobytes(),
        "pairs": json.dumps(written_by.pairs),
        "budget": written_by.budget,
        "stop_key": stop_keys.get(row["rule"], row["rule"]),
    }


def migrate(written_by: Declaration, stop: StopRule, file: Any, path: Path) -> Columns:
    """A row named only its rule's settings, since the folder's name covered the formulas."""
    as_written = replace(stop, definitions=definitions(written_by, stop.targets))
    stop_keys = {stop.settings_key: first_order_key(as_written)}
    return formats2to4.migrate(written_by, file, path, partial(_as_format2, written_by, stop_keys))
