"""Finds and reads work that is stored in format 1, where it lies.

Format 1 named a folder by the model's whole text, and a row said nothing of its own layout. So a
folder can be read only with the declaration that wrote it, which format.json keeps from the first
run in a later format on.
"""

import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from settled.engines.native.launching.transfer import totals_from
from settled.errors import SettledError
from settled.hashing import hash_json
from settled.plan.experiment import Experiment, stored_config
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.declaration import Declaration
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays
from settled.stats.estimator import definitions
from settled.stats.state import State, Totals, resized_rungs
from settled.store.folders import MARK, MODELS, Folders
from settled.store.migrations import FORMAT1_PLAN
from settled.store.migrations.format2 import Columns, histories, stored_rung

_COUNTS = ("begin", "samples", "events", "probe_samples", "probe_hash", "coarse_weights")
_EXTREMUM = [("rank", "<u8"), ("sample", "<u8"), ("lock", "<u8")]
_COMPONENT = np.dtype(
    [
        *(("shift", "<f8"), ("nonzero", "<u8")),
        *(("negated_lowest", _EXTREMUM), ("highest", _EXTREMUM), ("power", "<i8", (4, 68))),
    ]
)
_NOT_IDENTITY: dict[str, Any] = {
    **dict.fromkeys(("description", "numerics", "min_samples", "max_steps", "max_updates"), True),
    **dict.fromkeys(("checked", "burn_in"), True),
    "params": {"__all__": {"description", "default", "min", "max"}},
    "outputs": {"__all__": {"description": True, "axis": True, "histogram": {"quantiles"}}},
    "tallies": {"__all__": {"description"}},
}


def _folder_name(experiment: Experiment) -> str:
    declared = experiment.declaration.model_dump(exclude=_NOT_IDENTITY, exclude_defaults=True)
    order = [list(declared.get(part, ())) for part in ("outputs", "event", "tallies", "derived")]
    identity = hash_json([declared, order, experiment.model.sources])
    return hash_json([identity, experiment.math, experiment.numerics])[:16]


def _recorded_experiments(folders: Folders) -> Iterator[Experiment]:
    """Those of the latest finished run and of the latest begun one."""
    sweeps = []
    with suppress(OSError, ValueError):
        sweeps.append(json.loads(folders.output("manifest").read_bytes()))
    with (
        suppress(OSError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(folders.blobs.read(FORMAT1_PLAN)) as plan,
    ):
        sweeps.append(json.loads(plan.read("sweep.json")))
    for sweep in sweeps:
        with suppress(SettledError, KeyError, TypeError):
            config = stored_config(sweep)
            yield Experiment.of(config, Model.from_json(sweep["model"]), Arrays())


def known_homes(folders: Folders, experiment: Experiment) -> dict[str, Any]:
    """For each folder whose model is known: that model's present key, and its declaration."""
    mark = folders.read_mark()
    if not (others := set(folders.blobs.list(MODELS)) - {f"{MODELS}{experiment.key}/"}):
        return dict(mark.get("format1", {}))
    experiments = [experiment, *(() if "format1" in mark else _recorded_experiments(folders))]
    found = {
        name: {"key": known.key, "declaration": known.model.to_json()["declaration"]}
        for known in experiments
        if f"{MODELS}{(name := _folder_name(known))}/" in others
    }
    return found | dict(mark.get("format1", {}))


def usable_homes(folders: Folders, experiment: Experiment) -> dict[str, Declaration]:
    """Those that hold this experiment's work, each with the declaration that wrote it."""
    return {
        f"{MODELS}{name}/": Declaration.parse(entry["declaration"], folders.blobs.place(MARK))
        for name, entry in known_homes(folders, experiment).items()
        if entry["key"] == experiment.key
    }


def _state(row: dict[str, Any], written_by: Declaration) -> State:
    """The binary columns are the kernel's memory of that release."""
    pairs = len(written_by.pairs)
    padded = (len(row["totals"]) - pairs * 68 * 8) // _COMPONENT.itemsize
    components = padded if written_by.outputs else 0
    memory = np.dtype(
        [("components", _COMPONENT, (padded,)), ("products", "<i8", (pairs or 1, 68))]
    )

    def totals(content: bytes) -> Totals:
        return totals_from(np.frombuffer(content, memory), components, pairs)[0]

    rungs = np.frombuffer(row["rungs"], stored_rung(padded, pairs or 1))
    return State(
        **{name: row[name] for name in _COUNTS},
        pairs=written_by.pairs,
        totals=totals(row["totals"]),
        whole_tiles=totals(row["whole_tiles"]) if row["whole_tiles"] else None,
        weighted_bins=np.frombuffer(row["weighted_bins"], "<i8").reshape(-1, 68),
        rungs=resized_rungs(rungs, components, pairs, list(range(pairs))),
    )


def decode(columns: Columns, written_by: Declaration, stop: StopRule) -> Columns:
    """As format2.decode."""
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    as_written = replace(stop, definitions=definitions(written_by, stop.targets))
    stop_keys = {stop.settings_key: as_written.first_order_key}
    return {
        **columns,
        **histories(columns),
        "stop_key": [stop_keys.get(rule, rule) for rule in columns["rule"]],
        "budget": [written_by.budget] * len(rows),
        "state": [_state(row, written_by) for row in rows],
    }
