"""The user's own function object, as against the capsule that was read from it."""

import gc
import hashlib
import marshal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from settled.calls.installed import is_installed, is_installed_class
from settled.frontends.python.restoring import restored

_MOST_OBJECTS = 20_000
_MOST_ITEMS = 200  # of one container; the capsule has all its data
_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_HOLDERS = ("builtins", "functools", "types", "collections")  # their objects only hold others


def names_in(code: CodeType) -> list[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _named(namespace: dict[str, Any], names: Iterable[str]) -> list[object]:
    return [namespace[name] for name in names if name in namespace]


def _imported_by(function: FunctionType, names: list[str]) -> list[object]:
    """The user's modules that an `import` inside it may name."""
    package = function.__globals__.get("__package__")
    found = _named(sys.modules, [*names, *(f"{package}.{name}" for name in names)])
    files = (getattr(module, "__file__", None) for module in found)
    return [
        module for module, file in zip(found, files, strict=True) if file and not is_installed(file)
    ]


def is_namespace(value: object) -> bool:
    """A module's dict. A compiled function holds its library's."""
    return type(value) is dict and "__spec__" in value


def _parts(value: Any, names: list[str]) -> list[object]:
    """Those that could matter to a function that uses these names. None of their code runs."""
    kind = type(value)
    if _is_jitted(value):
        return [value.py_func]
    if kind is FunctionType:
        own = not is_installed(value.__code__.co_filename)
        used = [*_named(value.__globals__, names), *_imported_by(value, names)] if own else []
        return [value.__closure__, value.__defaults__, value.__kwdefaults__, *used]
    if issubclass(kind, ModuleType):
        return _named(vars(value), names)
    if issubclass(kind, type):
        return [] if is_installed_class(value) else [*value.__bases__, *vars(value).values()]
    if is_namespace(value):
        return []
    if kind.__module__ in _HOLDERS or not is_installed_class(kind):
        return [kind, *gc.get_referents(value)[:_MOST_ITEMS]]
    return []


def _is_jitted(value: object) -> bool:
    return str(type(value).__module__).startswith("numba.") and hasattr(value, "py_func")


def reachable(*roots: object) -> Iterator[object]:
    waiting = deque[tuple[object, list[str]]]((root, []) for root in roots)
    seen: dict[object, object] = {}
    while waiting:
        value, names = waiting.popleft()
        yield value
        key = (id(value), id(names)) if isinstance(value, ModuleType) else id(value)
        if type(value) not in _PLAIN and key not in seen:
            seen[key] = value, names
            names = names_in(value.__code__) if type(value) is FunctionType else names
            waiting.extend((part, names) for part in _parts(value, names))


def _description(value: Any) -> bytes:
    kind = type(value)
    if kind is FunctionType:
        return marshal.dumps(value.__code__, 2)  # later versions depend on reference counts
    if kind in _PLAIN:
        return marshal.dumps(value, 2)
    if issubclass(kind, np.ndarray):
        return repr((kind, value.dtype, value.shape, value.strides)).encode()
    named = callable(value) and (issubclass(kind, type) or is_installed_class(kind))
    return f"{kind.__qualname__} {getattr(value, '__name__', '') if named else ''}".encode()


@dataclass(frozen=True)
class Original:
    given: Any
    surroundings: Callable[[], AbstractContextManager[object]] = nullcontext
    objects: dict[str, dict[str, Any]] = field(default_factory=dict)  # as in Constants

    @property
    def function(self) -> Any:
        return self.given.py_func if _is_jitted(self.given) else self.given

    def _reachable(self) -> Iterator[Any]:
        return reachable(self.function, *self.objects.values())

    def fingerprint(self) -> str:
        """Tells apart two functions that a mistake in reading gives the same capsule."""
        descriptions = map(_description, islice(self._reachable(), _MOST_OBJECTS))
        return hashlib.sha256(b"\0".join(descriptions)).hexdigest()

    @contextmanager
    def ready(self) -> Iterator[FunctionType]:
        """With its modules loaded, and Numba out of the way: that would not use the tape.

        The globals and class attributes that it assigns get their values back afterwards.
        """
        with ExitStack() as stack:
            stack.enter_context(self.surroundings())
            found = list({id(each): each for each in self._reachable()}.values())
            functions = (x for x in found if type(x) is FunctionType)
            own = (x for x in functions if not is_installed(x.__code__.co_filename))
            classes = (x for x in found if issubclass(type(x), type) and not is_installed_class(x))
            modules = [(each.__globals__, names_in(each.__code__)) for each in own]
            stack.enter_context(restored(modules, classes))
            for kind in {type(each) for each in found if _is_jitted(each)}:
                from unittest.mock import patch  # slow to import, and seldom needed

                stack.enter_context(patch.object(kind, "__call__", _interpreted))
            yield self.function


def _interpreted(jitted: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return jitted.py_func(*arguments, **keywords)
