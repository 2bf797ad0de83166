"""Functions, and the scopes of their calls."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol

from settled.errors import SettledError

from ..meaning import values
from ..meaning.builder import Builder, Ended, NeedsValues, Restart
from ..meaning.joins import Join
from ..meaning.objects import usable
from ..meaning.values import UNBOUND, Maybe, Routine, Value
from ..places import Place, Refusal
from ..reading.capsule import GENERATED, TOO_DEEP, Constant, Source
from ..reading.names import Names
from ..reading.trees import Function
from .liveness import Liveness

UNFORESEEN = "settled cannot translate this as it stands."


@cache
def _liveness_of(function: Function) -> Liveness:
    return Liveness(function.body if isinstance(function.body, list) else [])


class Constants(Protocol):
    """What a function needs of its Unit."""

    sources: list[Source]
    is_library: bool

    def value(self, given: Constant) -> Value: ...


@dataclass(frozen=True, eq=False)
class Closure(Routine):
    node: Function
    source: Source
    unit: Constants
    defaults: dict[str, Value]
    around: "Scope | None" = None


@dataclass(eq=False)
class Scope:
    b: Builder
    value_of: Callable[["Scope", ast.expr], Value]  # that of expressions.py, for the parts it calls
    function: Closure
    own: Names
    around: "Scope | None"
    site: values.Site
    callers: tuple[Place, ...] = ()
    returns: Join | None = None
    loops: list[tuple[Join | None, Join]] = field(default_factory=list)  # to break, and to continue

    def __post_init__(self) -> None:
        self.number = self.b.new_scope()

    @property
    def liveness(self) -> Liveness:
        return _liveness_of(self.function.node)

    def inner(self, own: Names) -> "Scope":
        """For a comprehension."""
        return Scope(self.b, self.value_of, self.function, own, self, self.site, self.callers)

    def _home(self, name: str) -> "Scope | None":
        return self if name in self.own else self.around and self.around._home(name)

    def key(self, name: str) -> tuple[int, str] | None:
        return (home.number, name) if (home := self._home(name)) else None

    def read(self, name: str) -> Value:
        if not (home := self._home(name)):
            if name not in (outside := self.function.source.outside):
                raise Refusal(f"`{name}` is not defined.")
            return usable(self.function.unit.value(outside[name]))
        value = self.b.variables.get((home.number, name), UNBOUND)
        if value is UNBOUND and home.returns and home.returns.has_ended:
            raise Refusal(f"`{name}` belongs to a function that has returned.")
        if value is UNBOUND:
            raise Refusal(f"`{name}` has no value here.")
        if isinstance(value, Maybe) and value.unbound:
            self.b.insist(value.present, f"UnboundLocalError: `{name}` has no value")
            return value.value
        return usable(value)

    def write(self, name: str, value: Value) -> None:
        if (key := self.key(name)) is None:
            raise Refusal(f"`{name}` would outlive the sample.")
        self.b.variables[key] = value

    def keep(self, live: Names = frozenset(), captured: bool = True) -> None:
        """Forgets the other variables, so that paths need not agree on them."""
        for name in self.own - live - (self.liveness.captured if captured else frozenset()):
            self.b.variables.pop((self.number, name), None)

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Faults and refusals name this node, or the user's call if the node is the library's."""
        b, users = self.b, not self.function.unit.is_library
        before = b.place, b.site, b.in_library
        b.site, b.in_library = (*self.site, node), not users
        if users and self.function.source.module != GENERATED:
            b.place = self.function.source.place(node)
        try:
            yield
        except (SettledError, Ended, Restart, NeedsValues):
            raise
        except Exception as error:
            if not users:
                raise
            if isinstance(error, Refusal):
                raise error.at(b.place, self.callers) from None
            if isinstance(error, RecursionError):
                raise Refusal(TOO_DEEP).at(b.place) from None
            raise Refusal(UNFORESEEN).at(b.place, self.callers) from error
        finally:
            b.place, b.site, b.in_library = before
