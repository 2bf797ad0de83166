"""All that a caller does to answer a Draw."""

import atexit
import gc
import sys
from contextlib import suppress

from settled.calls.drawing import Drawing
from settled.calls.independence.chain_audit import audit_of
from settled.calls.independence.constant_seed import seeds_taken
from settled.calls.messages import Draw, Drawn

_MOST_ATTEMPTS = 3


class Sampling:
    def __init__(self, drawing: Drawing, under_way: memoryview) -> None:
        self._drawing, self._under_way = drawing, under_way
        self._audit, self._looks_for_generators = audit_of(drawing), True
        self._take_stock()
        atexit.register(gc.unfreeze)  # or a file that the function keeps open is never flushed
        atexit.register(drawing.let_go)

    def draw(self, order: Draw) -> Drawn:
        drawn = self._undisturbed(order)
        if order.is_watched:
            suspects = self._audit.suspects(order, order.samples.start)
            drawn = drawn._replace(suspects=suspects, seeds=seeds_taken(self._drawing, order))
        else:
            drawn = drawn._replace(objection=self._audit.objection(order, drawn))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        for printed in (sys.stdout, sys.stderr):
            with suppress(AttributeError, ValueError):  # the function may have closed it
                printed.flush()
        return drawn

    def forget(self) -> None:
        """The samples that it has drawn, which something outside may have disturbed."""
        self._audit = audit_of(self._drawing)

    def _undisturbed(self, order: Draw) -> Drawn:
        """A block is drawn again if it has imported a module, or left a generator behind.

        An import may draw or seed, and the generator had no lane yet.
        """
        for _ in range(_MOST_ATTEMPTS):
            drawn = self._drawing.block(order, self._under_way)
            has_strangers = self._looks_for_generators and self._drawing.streams.has_strangers()
            if not has_strangers and len(sys.modules) == self._modules:
                return drawn
            self._take_stock()
        # It leaves new ones in every call, as with `self.rng = default_rng(seed)`.
        self._looks_for_generators &= not has_strangers
        return drawn

    def _take_stock(self) -> None:
        """What is frozen need not be searched again after each block."""
        self._drawing.let_go()  # or a chain's own generator would be taken for a stranger
        gc.unfreeze()
        self._drawing.streams.take_strangers()
        gc.freeze()
        self._modules = len(sys.modules)
