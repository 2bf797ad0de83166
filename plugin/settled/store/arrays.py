"""Writes the files of a sweep's large arrays."""

import os
from pathlib import Path

import numpy as np

from settled.plan.sweep import Sweep
from settled.spec.points.held_arrays import HeldArrays, read_intact
from settled.store.files import drafting
from settled.store.folders import Folders


def write_arrays(held: HeldArrays, folder: Path) -> None:
    """Those that are missing or damaged there."""
    for name, file in held.files.items():
        if read_intact(folder / file) is None:
            with drafting(folder) as draft:
                with draft.open("wb") as stream:
                    np.save(stream, held.read(name))
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(folder / file)
    held.find_in(folder)


def store_arrays(sweep: Sweep) -> None:
    """Before any other process needs them."""
    write_arrays(sweep.experiment.arrays.held, Folders(sweep.outdir.absolute()).arrays)
