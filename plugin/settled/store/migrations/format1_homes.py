"""Finds work that is stored in format 1, where it lies.

Format 1 named a folder by the model's whole text, and a row said nothing of its own layout. So a
folder can be read only with the declaration that wrote it, which format.json keeps from the first
run in a later format on.
"""

import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from settled.errors import SettledError
from settled.frontends.registry import stored_model
from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.arrays import Arrays
from settled.store.folders import MARK, MODELS, Folders, home_of
from settled.store.migrations.sweeps import FORMAT1_PLAN, with_numerics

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
            config = Config.parse(with_numerics(sweep)["config"], "the stored config")
            yield Experiment.of(config, stored_model(sweep["model"]), Arrays())


def known_homes(folders: Folders, experiment: Experiment) -> dict[str, Any]:
    """For each folder whose model is known: that model's present key, and its declaration."""
    mark = folders.read_mark()
    if not (others := set(folders.blobs.list(MODELS)) - {home_of(experiment.key)}):
        return dict(mark.get("format1", {}))
    experiments = [experiment, *(() if "format1" in mark else _recorded_experiments(folders))]
    found = {
        name: {"key": known.key, "declaration": known.model.to_json()["declaration"]}
        for known in experiments
        if home_of(name := _folder_name(known)) in others
    }
    return found | dict(mark.get("format1", {}))


def usable_homes(folders: Folders, experiment: Experiment) -> dict[str, Declaration]:
    """Those that hold this experiment's work, each with the declaration that wrote it."""
    return {
        home_of(name): Declaration.parse(entry["declaration"], folders.blobs.place(MARK))
        for name, entry in known_homes(folders, experiment).items()
        if entry["key"] == experiment.key
    }
