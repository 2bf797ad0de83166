"""How deep and how repetitive a config or a declaration may be, as YAML or as Python's objects."""

import itertools
from collections.abc import Iterable, Mapping

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from settled.errors import SettledError

MAX_DEPTH = 64
MAX_REPEATED = 1_000_000
TOO_DEEP = f"lists and sections are nested more than {MAX_DEPTH} deep, or contain themselves"

_CHARACTERS_OF_A_VALUE = 64  # a longer text counts as several values
_MEASURED = (Node, Mapping, list, tuple)


def _parts(item: object) -> Iterable[object]:
    if isinstance(item, MappingNode):
        return itertools.chain.from_iterable(item.value)
    if isinstance(item, SequenceNode):
        return list(item.value)
    if isinstance(item, Mapping):
        return item.values()
    return item if isinstance(item, list | tuple) else ()


def refuse_oversized(content: object, place: object) -> None:
    """Visits each part once, however many aliases it has, and so ends long before they would."""
    # The item is kept, or a later one could take its id.
    measured: dict[int, tuple[int, int, object]] = {}
    repeated = 0

    def refuse(fault: str, where: object) -> SettledError:
        line = f", line {where.start_mark.line + 1}" if isinstance(where, Node) else ""
        return SettledError(f"{place}{line}: {fault}.")

    def measure(item: object, depth: int, parent: object) -> tuple[int, int]:
        """Its count of values, and its height."""
        nonlocal repeated
        size, height, seen = measured.get(id(item), (1, 0, None))
        if depth + height > MAX_DEPTH:
            raise refuse(TOO_DEEP, parent)
        if seen is not None:
            if (repeated := repeated + size) > MAX_REPEATED:
                raise refuse(
                    f"aliases, or lists that are used again, repeat more than {MAX_REPEATED:,} "
                    "values. Give a large array as a .npy file, and many points as a table",
                    parent,
                )
            return size, height
        if isinstance(item, ScalarNode):
            size += len(item.value) // _CHARACTERS_OF_A_VALUE
        for part in _parts(item):
            own, below = measure(part, depth + 1, item) if isinstance(part, _MEASURED) else (1, 0)
            size, height = size + own, max(height, below + 1)
        measured[id(item)] = size, height, item
        return size, height

    measure(content, 0, content)
