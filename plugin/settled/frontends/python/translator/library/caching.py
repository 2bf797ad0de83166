"""Functions under `functools.cache` or `lru_cache`.

Python's cache lasts from sample to sample. That cannot show if the function draws nothing, sees
only constants, and takes and gives what cannot change. Each sample has a table for a recursion.
"""

from ..form import Block, Call, Datum, Draw, Effect, Move, Statement, walk
from ..meaning import indexing, values
from ..meaning.builder import Builder
from ..meaning.cells import once
from ..meaning.comparisons import contains
from ..meaning.control import branch
from ..meaning.values import Value, described, is_number
from ..places import Unsupported
from .heap_tools import container
from .toolkit import tool

_HOLDERS = values.Word | values.Maybe | values.Either


def _unchangeable(value: Value) -> Value:
    for part in values.parts(value):
        is_tuple = isinstance(part, tuple) and not isinstance(part, values.Items)
        is_plain = is_number(part) or isinstance(part, str | _HOLDERS | None)
        if not (is_plain or is_tuple) or values.is_dataclass_object(part):
            raise Unsupported(f"a cached function cannot take or give {described(part)}.")
    return value


def _acts(block: Block, seen: set[Statement]) -> bool:
    for each in walk(block):
        if isinstance(each, Draw | Effect) and not isinstance(each, Move | Datum):
            return True
        if isinstance(each, Call) and each.subroutine not in seen:
            seen.add(each.subroutine)
            if _acts(each.subroutine.body, seen):
                return True
    return False


@tool("cached")
def _cached(b: Builder, function: Value, /, *given: Value, **more: Value) -> Value:
    if not (isinstance(function, values.Routine) and function.is_constant):
        raise Unsupported("this function's cache does not compile.")
    if any(
        isinstance(key, tuple) and isinstance(key[0], int | values.Class) for key in b.heap.cells
    ):
        raise Unsupported("a cached function does not compile in a model that assigns globals.")
    key = _unchangeable((*given, *more.items()))

    def computed() -> Value:
        start = len(b.block)
        result = _unchangeable(b.call(function, *given, **more))
        if _acts(b.block[start:], set()):
            raise Unsupported(
                "a cached function that draws would keep its results for later samples."
            )
        return result

    def new_table() -> Value:
        with b.setting(site=((function.family, "its cache"),)):
            return b.call(container(b, "Table"))

    def noted() -> Value:
        indexing.write(b, table, key, result := computed())
        return result

    if not b.heap.subroutines.get(function.family):
        return computed()
    table = once(b, (function.family, "its cache"), new_table)
    return branch(b, contains(b, table, key), lambda: indexing.read(b, table, key), noted)
