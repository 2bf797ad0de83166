"""Where the library's functions are entered under their full names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from settled.translator.typing.values import Value

Handler = Callable[..., Value]  # takes the builder, and then the call's arguments
F = TypeVar("F", bound=Handler)


@dataclass(frozen=True)
class Written:
    """A function in the subset of Python itself. It is translated like the user's own."""

    function: Any


ENTRIES: dict[str, Handler | Written] = {}


def enter(names: str, entry: Handler | Written, home: str = "numpy") -> None:
    ENTRIES.update({f"{home}.{name}": entry for name in names.split()})


def handles(names: str, home: str = "numpy") -> Callable[[F], F]:
    def register(handler: F) -> F:
        enter(names, handler, home)
        return handler

    return register


def written(names: str, home: str = "numpy") -> Callable[[F], F]:
    def register(function: F) -> F:
        enter(names, Written(function), home)
        return function

    return register
