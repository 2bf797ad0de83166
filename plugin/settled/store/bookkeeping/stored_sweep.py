"""The JSON of a sweep or of an experiment, as a plan, a manifest or a witness holds it."""

from typing import Any

from settled.spec.points.array_names import located
from settled.store.folders import ARRAYS, Folders
from settled.store.migrations.sweeps import with_numerics


def as_found_in(folders: Folders, stored: dict[str, Any]) -> dict[str, Any]:
    """In today's form, and with its large arrays where the folder is now."""
    folder = folders.blobs.read(ARRAYS)
    arrays = {key: located(stored[key], folder) for key in stored.keys() & {"inputs", "arrays"}}
    return with_numerics(stored) | arrays
