"""A record as a row of a segment, in format 4. Nothing here may change: write a format 5.

It has the columns of format 3, and three more for Sobol replicates and chains. `replicates` is
null, or a JSON list: whether they are chains, the shape of their sums, and their states' layout.
`replicate_sums` has those sums as little-endian doubles. `carried` is stored as `bins` is. For
chains, it has each one's count of steps in 64 bits and then its state, as the kernel lays them out.
For Sobol points, it has an exact sum for each component and replicate, with a 64-bit word for each
of its 68 digits.
"""

import json
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from settled.stats.state import Replicates
from settled.store.migrations import format3
from settled.store.migrations.format2 import Columns
from settled.store.records.record import Record

COLUMNS = [*format3.COLUMNS, ("replicates", pa.string()), ("replicate_sums", pa.large_binary())]


def encode(records: list[Record]) -> Columns:
    every = [record.state.replicates for record in records]
    return format3.encode(records) | {
        "replicates": [r and json.dumps([r.are_chains, r.sums.shape, r.layout]) for r in every],
        "replicate_sums": [r and r.sums.astype("<f8").tobytes() for r in every],
    }


def _replicates(
    facts: str | None, sums: bytes, carried: Callable[[], NDArray[np.uint64]]
) -> Replicates | None:
    if facts is None:
        return None
    are_chains, shape, layout = json.loads(facts)
    return Replicates(are_chains, np.frombuffer(sums, "<f8").reshape(shape), carried, layout)


def decode(columns: Columns) -> Columns:
    given = (columns[name] for name in ("replicates", "replicate_sums", "carried"))
    return format3.decode(columns | {"replicates": list(map(_replicates, *given))})
