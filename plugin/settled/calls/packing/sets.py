"""A set's members travel in an order that depends on no hash seed and no address."""

import enum
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from settled.calls.installed import namespace_of


def _order(value: object, depth: int = 3) -> str:
    if isinstance(value, type | FunctionType):
        return value.__qualname__
    if not depth:
        return ""
    if isinstance(value, frozenset):
        return str(sorted(_order(part, depth - 1) for part in value))
    parts = value if isinstance(value, tuple) else namespace_of(value).values()
    if parts and not isinstance(value, enum.Enum):
        return f"{type(value).__name__}{[_order(part, depth - 1) for part in parts]}"
    return repr(value).partition(" at 0x")[0]


@dataclass(eq=False)
class SortedSet:
    members: set[Any] | frozenset[Any]

    def reduce(self) -> tuple[Any, ...]:
        members = sorted(self.members, key=_order)
        if isinstance(self.members, frozenset):
            return frozenset, (members,)
        return set, (), members, None, None, set.update
