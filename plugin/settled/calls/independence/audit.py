"""A caller's watch on whether each sample is a function of its stream."""

import math
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter

from settled.calls.drawing import Drawing
from settled.calls.independence.constant_seed import constant_seed
from settled.calls.independence.rows import Row, real_difference, rows_of
from settled.calls.independence.suspects import (
    EARLIER_CALLS,
    UNSEEN,
    accusation,
    explained,
    watching,
)
from settled.calls.messages import Cause, Draw, Drawn

_SHARE = 0.02  # of the time
_MOST_ROWS = 16  # of a chunk
_MOST_CHUNKS = 128


@dataclass
class Memory:
    """Of the first samples that this process drew for a chunk."""

    rows: deque[tuple[int, Row]] = field(default_factory=deque)
    spare_seconds: float = 0.0


class Audit:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._memories: dict[str, Memory] = {}

    def objection(self, order: Draw, drawn: Drawn) -> str | None:
        """Why the block must not be used."""
        order, memory = order._replace(seconds=math.inf, skips_errors=True), self._memory_of(order)
        rows, before = memory.rows, len(memory.rows)
        if before < _MOST_ROWS:
            known = dict(rows)
            rows += (x for x in rows_of(drawn, _MOST_ROWS - before).items() if x[0] not in known)
        are_alike = before < 2 <= len(rows) and all(row == rows[0][1] != {} for _, row in rows)
        if are_alike and (found := constant_seed(self._drawing, order, (rows[0][0], rows[1][0]))):
            return found
        memory.spare_seconds += _SHARE * drawn.seconds
        pace = drawn.seconds / max(len(drawn.samples), 1)
        for _ in range(len(rows)):
            if memory.spare_seconds < pace:
                break
            started, (sample, row) = perf_counter(), rows[0]
            rows.rotate(-1)
            if seen := real_difference({sample: row}, self._again(order, sample)):
                described = seen.described(order.origin, "when it was drawn again later")
                return self._accusation(order, seen.sample, described)
            memory.spare_seconds -= perf_counter() - started
        return None

    def suspects(self, order: Draw, sample: int) -> dict[Cause, str]:
        with watching() as found:
            self._again(order, sample)
        return found

    def _memory_of(self, order: Draw) -> Memory:
        key = order.chunk_key
        self._memories[key] = memory = self._memories.pop(key, Memory())
        if len(self._memories) > _MOST_CHUNKS:
            del self._memories[next(iter(self._memories))]
        return memory

    def _again(self, order: Draw, sample: int) -> dict[int, Row]:
        alone = order._replace(samples=range(sample, sample + 1))
        return rows_of(self._drawing.block(alone, [0]), 1)

    def _accusation(self, order: Draw, sample: int, described: str) -> str:
        causes = [*explained(self.suspects(order, sample)), EARLIER_CALLS, UNSEEN]
        return accusation(described, causes)
