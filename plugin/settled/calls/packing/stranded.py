"""Objects that cannot be pickled, such as connections, and where the user's modules keep them."""

import io
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from settled.calls.installed import is_own_module, namespace_of
from settled.calls.packing.rerunning import Steps, can_run_again

_PLAIN = (type(None), bool, int, float, str, bytes)


class Nowhere(io.RawIOBase):
    def write(self, content: Any) -> int:
        return memoryview(content).nbytes


class _Trial(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, is_settled: Callable[[object], bool]) -> None:
        super().__init__(Nowhere())
        self._is_settled = is_settled

    def persistent_id(self, value: object) -> int | None:
        return 0 if self._is_settled(value) else None


def is_foreign_handle(value: object) -> bool:
    """It would pickle, as an address that means nothing in another process."""
    return any(each.__name__ == "CDLL" for each in type(value).__mro__)


def can_pickle(value: object, has_own_way: Callable[[object], bool]) -> bool:
    """As far as it does not depend on parts that have their own way."""
    try:
        _Trial(lambda part: part is not value and has_own_way(part)).dump(value)
    except Exception:
        return False
    return not is_foreign_handle(value)


class Place(NamedTuple):
    label: str  # as the user would write it
    namespace: dict[str, Any] | None  # of a module whose file makes it
    name: str
    steps: Steps


def _parts(value: Any, label: str) -> Iterator[tuple[object, str, Steps]]:
    if isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            if type(key) in _PLAIN and type(part) not in _PLAIN:
                yield part, f"{label}[{key!r}]", [(False, key)]
    if isinstance(value, FunctionType):
        cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        for place, (name, cell) in enumerate(cells):
            with suppress(ValueError):  # it is empty
                steps: Steps = [(True, "__closure__"), (False, place), (True, "cell_contents")]
                yield cell.cell_contents, name, steps
    if not isinstance(value, ModuleType):
        slots = [name for name in dir(type(value)) if name in _slots(type(value))]
        for name in (*namespace_of(value), *slots):
            with suppress(Exception):
                yield getattr(value, name), f"{label}.{name}", [(True, name)]


def _slots(kind: type) -> set[str]:
    own = (name for each in kind.__mro__ for name in vars(each).get("__slots__", ()))
    return {*own, "__self__", "__defaults__", "__kwdefaults__", "args", "keywords"}


def _search(wanted: object, starts: Iterable[tuple[object, Place]]) -> Place | None:
    waiting, seen = deque(starts), dict[int, object]()
    while waiting:
        value, place = waiting.popleft()
        if value is wanted:
            return place
        if type(value) not in _PLAIN and id(value) not in seen:
            seen[id(value)] = value
            for part, label, steps in _parts(value, place.label):
                waiting.append((part, place._replace(label=label, steps=place.steps + steps)))
    return None


def place_of(wanted: object, reached: list[dict[str, Any]], packed: object) -> Place:
    """`reached` has the globals of the code that has been met so far in `packed`."""
    loaded = (namespace_of(each) for each in list(sys.modules.values()) if is_own_module(each))
    # A script may have it from another module, and is the last that should run again.
    namespaces = sorted([*reached, *loaded], key=lambda each: each.get("__name__") == "__main__")
    for namespace in namespaces:
        variables = [(name, it) for name, it in namespace.items() if not name.startswith("__")]
        if found := _search(wanted, ((it, Place(n, namespace, n, [])) for n, it in variables)):
            return found if can_run_again(namespace) else found._replace(namespace=None)
    unknown = Place("model", None, "", [])
    return _search(wanted, [(packed, unknown)]) or unknown
