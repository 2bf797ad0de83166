"""What a run writes to the store before any other process needs it."""

from pathlib import Path

import numpy as np

from settled.calls.conditions.facts import Fact
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.plan.experiment import Experiment
from settled.spec.points.held_arrays import HeldArrays, read_intact
from settled.store.blobs.blobs import Blobs
from settled.store.bookkeeping.conditions import Conditions
from settled.store.folders import ARRAYS, MARK, Folders, home_of
from settled.store.migrations.format1_homes import known_homes
from settled.versions import FORMAT


def write_arrays(held: HeldArrays, blobs: Blobs) -> None:
    """Those that are missing or damaged there."""
    for name, file in held.files.items():
        if read_intact(blobs.read(ARRAYS + file)) is None:
            with blobs.draft(ARRAYS) as draft:
                with draft.open("wb") as stream:
                    np.save(stream, held.read(name))
                blobs.create(ARRAYS + file, draft)
    held.find_in(blobs.read(ARRAYS))


def prepare_store(outdir: Path, experiment: Experiment) -> None:
    """Marks it with its format, which keeps earlier releases out, and adds the large arrays."""
    folders = Folders(outdir.absolute())
    mark = {"format": FORMAT, "format1": known_homes(folders, experiment)}
    if folders.read_mark() != mark:
        folders.blobs.write_note(MARK, mark)
    write_arrays(experiment.arrays.held, folders.blobs)
    if isinstance(model := experiment.model, InterpretedModel):  # so that every node must match
        facts = {Fact("library", name): version for name, version in model.libraries.items()}
        Conditions(folders.blobs, home_of(experiment.key)).admit(facts)
