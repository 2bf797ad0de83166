"""Functions, and the scopes of their calls."""

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Protocol

from settled.errors import SettledError

from ..meaning import cells, values
from ..meaning.builder import Builder, Ended, NeedsValues, Restart
from ..meaning.families import is_constant
from ..meaning.joins import Join
from ..meaning.objects import usable
from ..meaning.values import UNBOUND, Maybe, Ref, Routine, Value
from ..places import Place, Refusal
from ..reading.capsule import GENERATED, SCRATCH, TOO_DEEP, Constant, Source
from ..reading.names import Names, declared_global, first_argument, is_assigned_once, read_by
from ..reading.trees import Function
from .liveness import Liveness

UNFORESEEN = "settled cannot translate this as it stands."


@cache
def _liveness_of(function: Function) -> Liveness:
    found = Liveness(function.body if isinstance(function.body, list) else [])
    if "super" in read_by(function):  # which takes the first argument without naming it
        found.captured |= {first_argument(function)}
    return found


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
    cells: dict[str, Ref] = field(default_factory=dict)  # in place of that, once it has been kept

    @property
    def family(self) -> Hashable:
        return self.node, id(self.source)  # two wrappers may share their text

    @property
    def is_constant(self) -> bool:
        return not self._free_names() and is_constant(tuple(self.defaults.values()))

    @property
    def held(self) -> Sequence[Value]:
        """The defaults of a module's function are constants, and may lead back to it."""
        return [*self.defaults.values()] if self.around or self.cells else ()

    def _free_names(self) -> list[str]:
        around = self.around
        return sorted(
            n for n in read_by(self.node) if n in self.cells or (around and around.has(n))
        )

    def taken_apart(self) -> tuple[Sequence[Value], Callable[[Sequence[Value]], Value]]:
        """The variables that it uses move to the heap, so that it can outlive their function."""
        if self.is_constant:
            bare = replace(self, around=None) if self.around else self
            return (), lambda _: bare
        names, count = self._free_names(), len(self.defaults)

        def remake(parts: Sequence[Value]) -> Value:
            defaults = dict(zip(self.defaults, parts[:count], strict=True))
            held = {n: x for n, x in zip(names, parts[count:], strict=True) if isinstance(x, Ref)}
            return replace(self, around=None, defaults=defaults, cells=held)

        own = (self.around.needed_cell(name) if self.around else self.cells[name] for name in names)
        return (*self.defaults.values(), *own), remake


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
    cells: dict[str, Ref] = field(default_factory=dict)  # its variables that lie on the heap

    def __post_init__(self) -> None:
        self.number = self.b.new_scope()

    @property
    def liveness(self) -> Liveness:
        return _liveness_of(self.function.node)

    def enter(self, arguments: dict[str, Value]) -> None:
        b, node = self.b, self.function.node
        for name in sorted(name for name in self.own if (node, name) in b.heap.cells):
            steady = is_assigned_once(node, name)
            self.cells[name] = cells.new_cell(
                b, (self.site, name), arguments.get(name, UNBOUND), steady
            )
        b.variables |= {(self.number, k): x for k, x in arguments.items() if k not in self.cells}

    def _cell(self, name: str) -> Ref | None:
        if name in self.own:
            return self.cells.get(name)
        return self.around._cell(name) if self.around else self.function.cells.get(name)

    def has(self, name: str) -> bool:
        return bool(self._home(name) or self._cell(name))

    def needed_cell(self, name: str) -> Ref:
        if cell := self._cell(name):
            return cell
        if not (self.b.has_heap and (home := self._home(name)) and home.returns):
            raise Refusal(f"`{name}` belongs to a function or a comprehension that has ended.")
        self.b.heap.cells.add((home.function.node, name))
        raise Restart

    def inner(self, own: Names) -> "Scope":
        """For a comprehension."""
        return Scope(self.b, self.value_of, self.function, own, self, self.site, self.callers)

    def _home(self, name: str) -> "Scope | None":
        return self if name in self.own else self.around and self.around._home(name)

    def key(self, name: str) -> tuple[int, str] | None:
        return (home.number, name) if (home := self._home(name)) else None

    def read(self, name: str) -> Value:
        if cell := self._cell(name):
            return usable(cells.read_cell(self.b, cell, f"NameError: `{name}` has no value"))
        if not (home := self._home(name)):
            if (key := (self.function.source.module, name)) in self.b.heap.cells and self._is_users:
                return usable(cells.read_outer(self.b, key, name))
            if name not in (outside := self.function.source.outside):
                raise Refusal(f"`{name}` is not defined.")
            if isinstance(given := outside[name], dict) and SCRATCH in given:
                return cells.scratch(self.b, given[SCRATCH], given["of"])
            return usable(self.function.unit.value(given))
        value = self.b.variables.get((home.number, name), UNBOUND)
        if value is UNBOUND and home.returns and home.returns.has_ended:
            self.needed_cell(name)
        if value is UNBOUND:
            raise Refusal(f"`{name}` has no value here.")
        if isinstance(value, Maybe) and value.unbound:
            self.b.insist(value.present, f"UnboundLocalError: `{name}` has no value")
            return value.value
        return usable(value)

    def write(self, name: str, value: Value) -> None:
        source = self.function.source
        if cell := self._cell(name):
            cells.write_cell(self.b, cell, value)
        elif key := self.key(name):
            self.b.variables[key] = value
        elif name in declared_global(source.tree) and self.b.has_heap:
            cells.write_outer(self.b, (source.module, name), value)
        else:
            raise Refusal(f"`{name}` would outlive the sample.")

    @property
    def _is_users(self) -> bool:
        return not self.function.unit.is_library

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
