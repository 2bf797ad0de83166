"""Libraries' objects that pickle refuses, or would take with their caches."""

import functools
import glob
import importlib
import re
import sys
import threading
import typing
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from settled.calls.installed import namespace_of
from settled.calls.packing.classes import DESCRIPTIONS, is_found_by_name

Reduced = tuple[Any, ...]

_READABLE = re.compile(r"[^\0-\x1f\ufffd]{3,4096}")


def cached(function: Callable[..., Any], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


def jitted(function: Callable[..., Any], signatures: Any, options: dict[str, Any]) -> object:
    return importlib.import_module("numba").jit(signatures, **options)(function)


def register(dispatcher: Any, registry: dict[type, Any]) -> None:
    for kind, function in registry.items():
        dispatcher.register(kind, function)


def lock(is_reentrant: bool) -> object:
    return threading.RLock() if is_reentrant else threading.Lock()


def query(kind: type, _files: list[str]) -> object:
    return object.__new__(kind)


def _own_attributes(wrapper: object) -> dict[str, Any]:
    copied = (*DESCRIPTIONS, "__wrapped__", "cache_parameters")
    return {name: it for name, it in vars(wrapper).items() if name not in copied}


def _reduce_cached(wrapper: Any) -> Reduced | None:
    if is_found_by_name(wrapper):
        return None
    return cached, (wrapper.__wrapped__, wrapper.cache_parameters()), _own_attributes(wrapper)


def _reduce_jitted(wrapper: Any) -> Reduced:
    """Numba's own way has a random id, and the signatures that it has met so far."""
    signatures = None if wrapper._can_compile else wrapper.nopython_signatures
    return jitted, (wrapper.py_func, signatures, wrapper.targetoptions | {"locals": wrapper.locals})


def _reduce_vectorized(wrapper: Any) -> Reduced:
    state: dict[str, Any] = _own_attributes(wrapper) | {"_ufunc": {}, "_doc": None}
    return object.__new__, (np.vectorize,), state


def _reduce_query(frame: Any) -> Reduced:
    """Polars reads its files unseen. Their names travel as strings too, and so are watched."""
    plan = frame.__getstate__()
    runs = _READABLE.findall(plan.decode(errors="replace"))
    # A name's length comes before it, and may look like a letter.
    words = {word for run in runs for word in (run, run[1:]) if re.search(r"\w[./]|[./]\w", word)}
    files = {name for word in words for it in glob.glob(word) for name in (word, it)}  # noqa: PTH207
    return query, (type(frame), sorted(files)), plan


def reduce_dispatcher(function: Any) -> Reduced | None:
    """Of functools.singledispatch."""
    if function.__code__.co_qualname != "singledispatch.<locals>.wrapper":
        return None
    registry = dict(function.registry)
    return functools.singledispatch, (registry[object],), registry, None, None, register


_BY_TYPE: dict[type, Callable[[Any], Reduced | None]] = {
    type(functools.cache(len)): _reduce_cached,
    np.vectorize: _reduce_vectorized,
    np.lib.npyio.NpzFile: lambda archive: (dict, (dict(archive),)),
    type(threading.Lock()): lambda _: (lock, (False,)),
    type(threading.RLock()): lambda _: (lock, (True,)),
    typing.TypeVar: lambda variable: (typing.TypeVar, (variable.__name__,)),
    typing.ParamSpec: lambda variable: (typing.ParamSpec, (variable.__name__,)),
    typing.NewType: lambda new: (typing.NewType, (new.__name__, new.__supertype__)),
}


@functools.cache
def _cached_properties(kind: type) -> set[str]:
    attributes = (pair for each in kind.__mro__ for pair in vars(each).items())
    return {name for name, value in attributes if isinstance(value, functools.cached_property)}


def _without_caches(value: object, caches: set[str]) -> Reduced | None:
    match value.__reduce_ex__(5):
        case (make, arguments, dict(state), *rest):
            return make, arguments, {n: it for n, it in state.items() if n not in caches}, *rest
    return None


class LibraryObjects:
    def __init__(self) -> None:
        self._names: dict[str, dict[int, str]] = {}  # of each module's variables

    def reduce(self, value: Any) -> Reduced | None:
        """None leaves it to pickle."""
        kind: type = type(value)
        if kind in _BY_TYPE:
            return _BY_TYPE[kind](value)
        if isinstance(value, PurePath):
            return kind, (str(value),)
        if kind.__name__ == "CPUDispatcher":
            return _reduce_jitted(value)
        if (kind.__module__.partition(".")[0], kind.__name__) == ("polars", "LazyFrame"):
            return _reduce_query(value)
        if name := self._name_in(kind.__module__, value):  # os.environ, or scipy.stats.norm
            return getattr, (sys.modules[kind.__module__], name)
        caches = _cached_properties(kind)
        return _without_caches(value, caches) if caches else None

    def _name_in(self, module: str, value: object) -> str | None:
        if module not in self._names:
            variables = namespace_of(sys.modules.get(module)) if module != "builtins" else {}
            self._names[module] = {id(it): name for name, it in variables.items()}
        return None if isinstance(value, np.ufunc) else self._names[module].get(id(value))
