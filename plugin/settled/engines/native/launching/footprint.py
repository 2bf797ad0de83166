"""How much device memory chunks take, and how many of them fit side by side."""

import numpy as np

from settled.engines.engine import CodeFault
from settled.engines.native import abi
from settled.engines.native.backends.backend import MOST_SIDE_BY_SIDE, Backend
from settled.engines.native.backends.memory import aligned
from settled.errors import ChunkError
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.spec.points.chunk import Point
from settled.stats.exact import DIGITS

_AUTO_EVENT_BYTES = 64 << 20  # for all the chunks together
_SIDE_BY_SIDE_BYTES = 256 << 20
_USABLE_MEMORY = 0.9
_CARRIED_BYTES = 32 << 10


def event_capacity(declaration: Declaration, execution: Execution, chunks: int) -> int:
    wanted, record = execution.event_buffer, abi.event_dtype(declaration)
    if not declaration.event:
        return 0
    return _AUTO_EVENT_BYTES // record.itemsize // chunks if wanted == "auto" else wanted


def chunk_bytes(
    experiment: Experiment, stop: StopRule, shape: Shape, events: int
) -> dict[str, int]:
    """Of each buffer that a chunk has to itself."""
    counts, replicates = shape.counts, experiment.layout.replicates
    columns = experiment.declaration.replicate_columns
    rungs = (stop.end // replicates).bit_length() + 1 if replicates else abi.MAX_RUNGS
    return {
        **dict.fromkeys(("totals", "whole_tiles"), abi.totals_dtype(*counts).itemsize),
        "bins": shape.bin_count * abi.BIN.itemsize,
        "weighted_bins": shape.weighted_bin_count * 2 * DIGITS * 8,
        "rungs": rungs * abi.device_rung_dtype(*counts, columns).itemsize,
        "tail_bins": shape.tail_words * 8,
        "tail_scratch": abi.TAIL_SCRATCH_BYTES * bool(shape.tail_tables),
        "readings": abi.MAX_RUNGS * len(experiment.declaration.tails) * abi.READING.itemsize,
        "traced": len(shape.components) * np.dtype(np.float64).itemsize,
        "events": events * abi.event_dtype(experiment.declaration).itemsize,
    }


def most_side_by_side(
    experiment: Experiment, stop: StopRule, execution: Execution, point: Point
) -> int:
    if experiment.declaration.kind.strands_at_once(1) is None:
        return 1
    events = event_capacity(experiment.declaration, execution, MOST_SIDE_BY_SIDE)
    own = chunk_bytes(experiment, stop, experiment.shape(point), events)
    # Only the kernel knows what replicates carry. This is an allowance.
    each = sum(own.values()) + experiment.layout.replicates * _CARRIED_BYTES
    return max(1, min(MOST_SIDE_BY_SIDE, _SIDE_BY_SIDE_BYTES // each))


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:,.1f} MiB"


def blocks_that_fit(
    backend: Backend,
    sizes: dict[str, int],
    arrays: dict[str, int],
    local: int,
    per_block: int,
    blocks: int,
) -> int:
    """Makes room for the buffers and the arrays. Each block adds `per_block` to the pool."""
    backend.trim_arrays(arrays)
    new_arrays = sum(size for key, size in arrays.items() if not backend.has_array(key))

    def with_blocks(count: int) -> dict[str, int]:
        return sizes | {"pool": sizes["pool"] + aligned(per_block * count)}

    def spare(count: int) -> int:
        free = int(backend.free_bytes() * _USABLE_MEMORY)
        return free - new_arrays - local - sum(with_blocks(count).values())

    if (not (new_arrays or local) and backend.holds(with_blocks(blocks))) or spare(blocks) >= 0:
        return blocks
    backend.release_buffers()
    backend.trim_arrays(arrays, all_others=True)
    if (left := spare(1)) >= 0:
        return min(blocks, 1 + left // per_block) if per_block else blocks
    least = with_blocks(1) | {"arrays": new_arrays, "local": local}
    parts = {"tallies": "bins", "workspace": "pool", "event buffer": "events", "arrays": "arrays"}
    parts["bins of the quantiles"] = "tail_bins"
    parts["states of the replicates"] = "carried"
    parts["local variables of all threads"] = "local"
    listed = ", ".join(
        f"{name} {_size(least[part])}" for name, part in parts.items() if least[part]
    )
    is_of_samples = max(least, key=least.__getitem__) in ("pool", "local")
    raise (CodeFault if is_of_samples else ChunkError)(
        f"it needs {_size(sum(least.values()))} of memory ({listed}), and {backend.device} has "
        f"{_size(sum(least.values()) + left)} to spare. Make the largest of these smaller."
    )
