"""Points the sources of randomness that a function reaches at a tape, for the length of a call."""

import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from operator import setitem
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from settled.calls.installed import is_installed, is_installed_class
from settled.calls.signature.kinds import CLASSES, GeneratorKind, drawing_method, exact_kind
from settled.frontends.python.original import is_namespace, names_in, reachable

Generators = Mapping[GeneratorKind, Any]

_KINDS = {id(cls): kind for kind, cls in CLASSES.items() if kind != "Generator"}
_DEFAULT_RNG = np.random.default_rng
# Those of np.random that are no bound methods.
_FUNCTIONS = {id(vars(np.random)[name]): name for name in ("seed", "ranf", "sample")}


class _ClassOfOne(type):
    """In place of a generator's class. A call gives the tape's object."""

    one: object

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        return cls.one

    def __instancecheck__(cls, value: object) -> bool:
        return value is cls.one


def _stand_in(value: object) -> Callable[[Generators], object] | None:
    """How to make what takes its place, if it is a source or a tuple that holds one."""
    if kind := exact_kind(value):
        return lambda generators: generators[kind]
    if method := drawing_method(value):
        return lambda generators: getattr(generators[method[0]], method[1])
    if name := _FUNCTIONS.get(id(value)):
        return lambda generators: getattr(generators["RandomState"], name)
    if made := _KINDS.get(id(value)):
        return lambda generators: _ClassOfOne(made, (), {"one": generators[made]})
    if value is _DEFAULT_RNG:
        return lambda generators: lambda seed=None: generators["Generator"]
    if isinstance(value, tuple) and any(parts := list(map(_stand_in, value))):
        pairs = list(zip(parts, value, strict=True))
        return lambda generators: tuple.__new__(
            type(value), [part(generators) if part else item for part, item in pairs]
        )
    return None


class _Slot(NamedTuple):
    put: Callable[[object], None]
    value: object


def _slots_of(holder: Any, names: set[str]) -> Iterator[_Slot]:
    """Of namespaces, only those with names that the code uses."""
    kind = type(holder)
    pairs: Iterable[tuple[Any, object]] = ()
    put: Callable[..., None] = partial(setitem, holder)
    if kind is FunctionType and not is_installed(holder.__code__.co_filename):
        yield _Slot(partial(setattr, holder, "__defaults__"), holder.__defaults__)
        put = partial(setitem, holder.__globals__)
        pairs = (pair for pair in holder.__globals__.items() if pair[0] in names)
    elif kind is CellType:
        with suppress(ValueError):  # it has no value yet
            yield _Slot(partial(setattr, holder, "cell_contents"), holder.cell_contents)
    elif issubclass(kind, list):
        pairs = enumerate(holder)
    elif issubclass(kind, dict):
        pairs = () if is_namespace(holder) else holder.items()
    elif issubclass(kind, ModuleType) or (
        issubclass(kind, type) and not is_installed_class(holder)
    ):
        put = partial(setattr, holder)
        pairs = (pair for pair in vars(holder).items() if pair[0] in names)
    elif kind is SimpleNamespace or not (issubclass(kind, type) or is_installed_class(kind)):
        put = partial(object.__setattr__, holder)  # a frozen dataclass has one of its own
        state = object.__getstate__(holder)
        parts: Iterable[Any] = state if isinstance(state, tuple) else [state]
        pairs = (pair for part in parts for pair in (part or {}).items())
    yield from (_Slot(partial(put, key), value) for key, value in pairs if _stand_in(value))


@contextmanager
def _scipy_drawing_from(generator: object) -> Iterator[None]:
    from unittest.mock import patch  # slow to import, and seldom needed

    def forced(rvs: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *given, **named: rvs(*given, **named | {"random_state": generator})

    stats = sys.modules["scipy.stats"]
    with ExitStack() as stack:
        for cls in (stats.rv_continuous, stats.rv_discrete):
            stack.enter_context(patch.object(cls, "rvs", forced(cls.rvs)))
        for law in (stats.multivariate_normal, stats.dirichlet, stats.multinomial):
            stack.enter_context(patch.object(type(law), "_get_random_state", lambda *_: generator))
        yield


class Redirection:
    """The user's own generators are put aside meanwhile, so their states do not change."""

    def __init__(self, function: FunctionType, objects: dict[str, Any]) -> None:
        holders = list(reachable(function, objects))
        codes = (each.__code__ for each in holders if type(each) is FunctionType)
        names = {n for code in codes if not is_installed(code.co_filename) for n in names_in(code)}
        self._calls_rvs = "rvs" in names and "scipy.stats" in sys.modules
        distinct = {id(each): each for each in (*holders, np.random, random)}.values()
        slots = (slot for holder in distinct for slot in _slots_of(holder, names))
        self._slots = [(slot, make) for slot in slots if (make := _stand_in(slot.value))]

    @contextmanager
    def to(self, generators: Generators) -> Iterator[None]:
        with ExitStack() as stack:
            if self._calls_rvs:
                stack.enter_context(_scipy_drawing_from(generators["Generator"]))
            for slot, make in self._slots:
                stack.callback(slot.put, slot.value)
                slot.put(make(generators))
            yield
