"""A caller's watch on whether its chains keep to themselves."""

import math

from settled.calls.chains import ChainDrawing
from settled.calls.drawing import Drawing
from settled.calls.independence.audit import Audit
from settled.calls.independence.rows import real_difference, rows_of
from settled.calls.messages import Draw, Drawn

# The double goes on for the longer of these.
_DOUBLED_STEPS, _DOUBLED_SECONDS = 128, 1


class ChainAudit(Audit):
    """A double of the first chain follows it block by block, so each disturbs what both share."""

    _drawing: ChainDrawing

    def objection(self, order: Draw, drawn: Drawn) -> str | None:
        chain, step = self._drawing.seating.seat(drawn.samples.start)
        if chain or not (count := len(drawn.samples)):
            return None
        if step >= max(_DOUBLED_STEPS, _DOUBLED_SECONDS * count / drawn.seconds):
            return None
        order = order._replace(samples=drawn.samples, seconds=math.inf)
        both = drawn, self._drawing.block_of_double(order)
        seen = real_difference(*(rows_of(each, count) for each in both))
        if not seen:
            return None
        described = seen.described(0, "in a second copy of its chain")
        return self._accusation(order, seen.sample, described)


def audit_of(drawing: Drawing) -> Audit:
    return ChainAudit(drawing) if isinstance(drawing, ChainDrawing) else Audit(drawing)
