"""A Parquet column of bytes, whose cells may be larger than one Parquet value can be."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Cell = NDArray[np.uint8]

_PIECE_BYTES = 4 << 20
_MOST_COPIED_BYTES = 128 << 10  # up to here, a cell's copy is quicker than an array of its own


def column_of(cells: Sequence[bytes | memoryview]) -> Any:
    """Each cell becomes a list of pieces."""
    if max(map(len, cells)) <= _MOST_COPIED_BYTES:
        lists = [[bytes(cell)] if cell else [] for cell in cells]
        return pa.array(lists, pa.large_list(pa.large_binary()))
    rows = []
    for cell in cells:
        edges = np.append(np.arange(0, len(cell), _PIECE_BYTES), len(cell))
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(cell)]
        pieces = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
        rows.append(pa.LargeListArray.from_arrays([0, len(pieces)], pieces))
    return pa.chunked_array(rows)


def cells_of(column: Any) -> list[Cell]:
    """Views of a column that has been read, in which a cell's pieces lie end to end."""
    cells = []
    for lists in column.chunks:
        _, firsts, _, edges, data = lists.buffers()
        content = np.frombuffer(data, np.uint8)
        bounds = np.frombuffer(edges, np.int64)[np.frombuffer(firsts, np.int64, len(lists) + 1)]
        cells += [content[begin:end] for begin, end in pairwise(bounds.tolist())]
    return cells


def _read_column(path: Path, name: str) -> list[Cell]:
    with pq.ParquetFile(path) as file:
        return cells_of(file.read([name], use_threads=False).column(0))


@lru_cache(maxsize=2)
def _columns_in(path: Path) -> Callable[[str], list[Cell]]:
    return cache(partial(_read_column, path))


def read_cell(path: Path, column: str, row: int) -> Cell:
    """The whole column is kept, since a file's rows are mostly asked for together."""
    return _columns_in(path)(column)[row]


def forget_cells() -> None:
    _columns_in.cache_clear()
