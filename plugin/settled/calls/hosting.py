"""Calls a packed function in the user's own process, and leaves that as it was."""

import decimal
import linecache
import sys
import warnings
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np

from settled.calls.chains import drawing_of, endless
from settled.calls.installed import is_own_module, unload
from settled.calls.messages import Draw, Drawn, Load
from settled.calls.packing.rebuilding import replaced
from settled.calls.packing.shipping import unpack
from settled.calls.randomness.streams import Streams


class Outcome(NamedTuple):
    drawn: Drawn
    returned: Any
    raised: BaseException | None


@contextmanager
def _left_as_it_was() -> Iterator[None]:
    """All that unpacking changes."""
    replaced.clear()
    modules, path, lines = dict(sys.modules), list(sys.path), dict(linecache.cache)
    try:
        with warnings.catch_warnings(), np.errstate(), decimal.localcontext():
            yield
    finally:
        own = [name for name in sys.modules.keys() - modules if is_own_module(sys.modules[name])]
        for name in sorted(own):
            unload(name)
        sys.modules.update(modules)
        while replaced:
            setattr(*replaced.pop())
        sys.path[:] = path
        linecache.cache.clear()
        linecache.cache.update(lines)


class Host:
    def __init__(self, load: Load, streams: Streams) -> None:
        sys.path[:0] = load.import_path
        self._subject, self._streams = unpack(load.packed), streams
        function = self._stepped if load.seating else self._called
        self._drawing = drawing_of(self._subject._replace(function=function), streams, load)
        self._returned: Any = None
        self._raised: BaseException | None = None
        self._modules = 0
        self.take_stock()

    def call(self, order: Draw) -> Outcome:
        """For one sample of one run."""
        self._returned = self._raised = None
        drawn = self._drawing.block(order, [0])
        if isinstance(self._raised, BdbQuit):
            raise self._raised
        return Outcome(drawn, self._returned, self._raised)

    def take_stock(self) -> bool:
        """Tells whether a generator or a module has come since it was last called."""
        self.close()
        before, self._modules = self._modules, len(sys.modules)
        return self._streams.take_strangers() or self._modules != before

    def close(self) -> None:
        self._drawing.let_go()

    def _called(self, /, *by_place: Any, **arguments: Any) -> Any:
        try:
            self._returned = self._subject.function(*by_place, **arguments)
        except BaseException as error:
            self._raised = error
            raise
        return self._returned

    def _stepped(self, /, *by_place: Any, **arguments: Any) -> Iterator[Any]:
        try:
            for outputs in endless(self._called(*by_place, **arguments)):
                self._returned = outputs
                yield outputs
        except (Exception, SystemExit) as error:
            self._raised = error
            raise


@contextmanager
def hosted(load: Load) -> Iterator[Host]:
    with _left_as_it_was(), closing(Streams()) as streams, closing(Host(load, streams)) as host:
        yield host
