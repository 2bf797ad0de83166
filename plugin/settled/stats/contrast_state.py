"""Where a chunk's state has the sums of its contrasts.

The kernel has them after the outputs' components. A stored state keeps each as a table of words
under its key, beside the fine bins, so that all else is as it would be without them.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.contrasts import KEY_PREFIX
from settled.stats.state import COMPONENT, DIGITS, State, Totals, resized_rungs
from settled.stats.tails.counts import TailCounts

Columns = list[NDArray[Any]]


def _columns(state: State) -> Columns:
    """All that has a row for each component."""
    whole = [state.whole_tiles.components] if state.whole_tiles else []
    found = [state.totals.components, state.rungs["components"].T, *whole]
    if own := state.replicates:
        found += [own.sums.swapaxes(0, 1), own.carried().reshape(-1, own.count * DIGITS)]
    return found


def _with_columns(state: State, columns: Columns) -> State:
    totals, of_rungs, *rest = columns
    pairs = len(state.pairs)
    rungs = resized_rungs(state.rungs, len(totals), pairs, list(range(pairs)))
    rungs["components"] = of_rungs.T
    whole = state.whole_tiles and Totals(rest.pop(0), state.whole_tiles.products)
    own = state.replicates and replace(
        state.replicates, sums=rest[0].swapaxes(0, 1), carried=_constant(rest[1].ravel())
    )
    totals_now = Totals(totals, state.totals.products)
    return replace(state, totals=totals_now, whole_tiles=whole, rungs=rungs, replicates=own)


def _constant(words: NDArray[np.uint64]) -> Callable[[], NDArray[np.uint64]]:
    return lambda: words


def _packed(columns: Columns, number: int) -> TailCounts:
    content = b"".join(column[number : number + 1].tobytes() for column in columns)
    return TailCounts.of_memory(np.frombuffer(content, np.uint64).reshape(-1, 1))


def _unpacked(table: TailCounts, like: Columns) -> Columns:
    rows = [np.empty((1, *column.shape[1:]), column.dtype) for column in like]
    ends = np.cumsum([row.nbytes // 8 for row in rows])
    words = np.zeros(ends[-1], np.uint64)
    words[table.slots] = table.words[:, 0]
    return [
        np.frombuffer(piece.tobytes(), row.dtype).reshape(row.shape)
        for piece, row in zip(np.split(words, ends[:-1]), rows, strict=True)
    ]


def _unknown(like: Columns) -> Columns:
    """Sums that miss their first samples. An endless spread marks them, however they go on."""
    rows = [np.zeros((1, *column.shape[1:]), column.dtype) for column in like]
    for row in rows:
        if row.dtype == COMPONENT:
            row["lowest"], row["highest"] = -np.inf, np.inf
    rows[1]["spread"] = np.inf
    return rows


def stored_keys(state: State) -> list[str]:
    return [key for key in state.tails if key.startswith(KEY_PREFIX)]


def contrast_states(state: State) -> dict[str, State]:
    """By key, each as the state of a model whose one output it is."""
    if not (keys := stored_keys(state)):
        return {}
    bare, like = replace(state.keeping([]), tails={}), _columns(state)
    return {key: _with_columns(bare, _unpacked(state.tails[key], like)) for key in keys}


def as_in_kernel(state: State, keys: list[str]) -> State:
    if not keys:
        return state
    own = _columns(state)
    more = [_unpacked(state.tails[k], own) if k in state.tails else _unknown(own) for k in keys]
    return _with_columns(state, [np.concatenate(rows) for rows in zip(own, *more, strict=True)])


def as_stored(state: State, keys: list[str]) -> State:
    if not keys:
        return state
    columns, first = _columns(state), len(state.totals.components) - len(keys)
    tables = {
        key: _packed(columns, number)
        for number, key in enumerate(keys, first)
        if state.totals.components["highest"][number] != np.inf
    }
    own = _with_columns(state, [np.ascontiguousarray(column[:first]) for column in columns])
    return replace(own, tails=state.tails | tables)
