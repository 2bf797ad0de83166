"""Where the library's functions are entered under their full names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import Parameter, Signature
from typing import TypeVar

from ..meaning.builder import Builder
from ..meaning.values import Routine, Value

Handler = Callable[..., Value]  # takes the builder, and then the call's arguments
F = TypeVar("F", bound=Handler)


@dataclass(frozen=True)
class Written(Routine):
    """A function in the subset of Python itself. It is translated like the user's own."""

    function: Callable[..., object]


ENTRIES: dict[str, Handler] = {}


def enter(names: str, entry: Handler, home: str = "numpy") -> None:
    ENTRIES.update({f"{home}.{name}": entry for name in names.split()})


def handles(names: str, home: str = "numpy") -> Callable[[F], F]:
    def register(handler: F) -> F:
        enter(names, handler, home)
        return handler

    return register


builtin = partial(handles, home="builtins")


class WithParameters:
    """A handler with these parameters. Its body gets them all by position."""

    def __init__(self, body: Handler, /, *required: str, **optional: "Value | float") -> None:
        either = Parameter.POSITIONAL_OR_KEYWORD
        self._body = body
        self.__signature__ = Signature(
            [
                Parameter("builder", Parameter.POSITIONAL_ONLY),
                *(Parameter(name, either) for name in required),
                *(Parameter(name, either, default=x) for name, x in optional.items()),
            ]
        )

    def __call__(self, b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
        (bound := self.__signature__.bind(b, *arguments, **keywords)).apply_defaults()
        return self._body(*(b.number(x) if isinstance(x, int | float) else x for x in bound.args))
