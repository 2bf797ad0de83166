"""What a run writes to the store before any other process needs it."""

from pathlib import Path

import numpy as np

from settled.plan.experiment import Experiment
from settled.spec.points.held_arrays import HeldArrays, read_intact
from settled.store.blobs.blobs import Blobs
from settled.store.folders import ARRAYS, MARK, Folders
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
