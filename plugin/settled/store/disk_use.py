"""How much of the disk a sweep takes, and how much there is."""

import shutil
from pathlib import Path

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape

_SAMPLE_NUMBER_BYTES = 2  # as a difference from the one before
# About what compression leaves, in the store and the tables together.
_COMPONENT_BYTES = 1500
_BYTES_OF_A_CHUNKS_BIN = 6
_BYTES_OF_A_POINTS_BIN = 24
_BYTES_OF_A_TAIL_WORD = 250_000  # for all slots that a smooth law fills


def event_bytes(declaration: Declaration) -> int:
    """Of one event: the store has it, and so has the events table."""
    fields = sum(np.dtype(kind).itemsize for kind in declaration.event.values())
    return 2 * (fields + _SAMPLE_NUMBER_BYTES)


def statistics_bytes(shape: Shape, seeds: int) -> int:
    """Of one point, if all its bins are used."""
    bins = shape.bin_count + 4 * shape.weighted_bin_count
    of_chunk = max(len(shape.components), 1) * _COMPONENT_BYTES + bins * _BYTES_OF_A_CHUNKS_BIN
    of_chunk += sum(_BYTES_OF_A_TAIL_WORD * table.words_of_slot for table in shape.tail_tables)
    return seeds * of_chunk + shape.bin_count * _BYTES_OF_A_POINTS_BIN


def free_bytes(outdir: Path) -> int:
    folder = outdir.absolute()
    return shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
