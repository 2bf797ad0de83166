"""Functions, the scopes of their calls, and the constants around them."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from settled.calls.signature.kinds import MODULES
from settled.errors import SettledError

from ..form import Const, constant
from ..meaning import values
from ..meaning.builder import Builder, Ended, NeedsValues, Restart
from ..meaning.joins import Join
from ..meaning.memory import constant_array
from ..meaning.objects import usable
from ..meaning.sources import library_value
from ..meaning.values import UNBOUND, Maybe, Opaque, Routine, Value
from ..places import Place, Refusal
from ..reading.capsule import DRAWS, MEMBER, READ_AS, TOO_DEEP, TRAITS, Constant, Source, unpacked
from ..reading.names import Names
from ..reading.trees import Function
from ..scalars import Type, of_data
from .liveness import Liveness

_LARGEST_CONSTANT = 1 << 20
UNFORESEEN = "settled cannot translate this as it stands."


@cache
def _liveness_of(function: Function) -> Liveness:
    return Liveness(function.body if isinstance(function.body, list) else [])


@dataclass(frozen=True, eq=False)
class Closure(Routine):
    node: Function
    source: Source
    unit: "Unit"
    defaults: dict[str, Value]
    around: "Scope | None" = None


def data_type(b: Builder, dtype: str) -> Type:
    """Of an array from outside, whose floats are the model's own unless they are narrower."""
    return b.real.numpy if dtype == "float64" else of_data(dtype)


class Unit:
    """A capsule's functions and constants, as values."""

    def __init__(self, b: Builder, sources: list[Source], is_library: bool = False) -> None:
        self._b, self.sources, self.is_library = b, sources, is_library
        self._made: dict[int, Value] = {}
        self._functions: dict[int, Closure] = {}

    def function(self, number: int) -> Closure:
        if number not in self._functions:
            source = self.sources[number]
            self._functions[number] = made = Closure(source.tree, source, self, {})
            made.defaults.update(self._each(source.defaults))
        return self._functions[number]

    def value(self, given: Constant) -> Value:
        if isinstance(given, list):  # the fields that a dataclass compares
            return tuple(given)
        if isinstance(given, int | float):
            return self._b.number(given)
        if isinstance(given, str | None):
            return given
        if id(given) not in self._made:
            self._made[id(given)] = self._new(given)
        return self._made[id(given)]

    def _each(self, given: dict[str, Constant]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in given.items()}

    def _behaviour(self, traits: Constant) -> values.Behaviour | None:
        if not traits:
            return None
        return values.Behaviour(**traits | {"methods": self._each(traits["methods"])})

    def _new(self, given: Constant) -> Value:
        traits = given.get(TRAITS, {})
        if READ_AS in traits:
            return self.value(traits[READ_AS])
        if MEMBER in given:
            return values.Member(given[MEMBER])
        if DRAWS in given:
            return values.Generator(given[DRAWS])
        match given:
            case {"method": name, "of": owner}:
                generator = self.value(owner)
                return (
                    generator if isinstance(generator, Opaque) else values.Method(generator, name)
                )
            case {"array": dtype}:
                array, type = unpacked(given), data_type(self._b, dtype)
                if array.size > _LARGEST_CONSTANT:
                    return Opaque(f"an array of more than {_LARGEST_CONSTANT:,} items")
                if not array.shape:
                    return constant(array.item(), type)
                made = constant_array(array, type)
                if not traits.get("in_order", True):
                    self._b.unordered.add(made.storage)
                return made
            case {"named": items, "fields": fields}:
                return values.Named(map(self.value, items), tuple(fields), self._behaviour(traits))
            case {"tuple": items}:
                return tuple(map(self.value, items))
            case {"list": items}:
                return values.Items(map(self.value, items), frozenset())
            case {"dict": items, "keys": keys}:
                entries = zip(map(_key, map(self.value, keys)), map(self.value, items), strict=True)
                return values.Record(dict(entries), frozenset(), **traits)
            case {"complex": parts}:
                return values.Complex(*map(self._b.number, parts))
            case {"range": ends}:
                return self._b.call(values.Library("builtins.range"), *map(self.value, ends))
            case {"class": name, "fields": fields, "defaults": defaults}:
                behaviour = self._behaviour(traits)
                return values.TupleClass(name, tuple(fields), self._each(defaults), behaviour)
            case {"function": number}:
                return self.function(number)
            case {"library": name}:
                return library_value(name)
            case {"frozen": name, "given": parts}:
                return values.frozen(name, *map(self.value, parts))
            case {"namespace": name, "attributes": attributes}:
                kind = MODULES.get(name) if given["importable"] else None
                return values.Namespace(name, self._each(attributes), **traits, draws_as=kind)
        return Opaque(given["opaque"])


def _key(value: Value) -> values.Key:
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    return value.value if isinstance(value, Const) else value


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
        if users:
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
