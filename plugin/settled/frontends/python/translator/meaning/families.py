"""Values of one family can share a variable. Those of several need a tag, and make an Either."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ..form import Const, Region, Var
from ..reading.capsule import FAMILY
from ..scalars import INT
from . import values
from .builder import Builder
from .values import Either, Items, Record, Ref, Value, View, behaviour_of, fields_of, like

NUMBER, TEXT, LIST, DICT, SET = "number", "text", "list", "dict", "set"
_PLAIN = values.Library | values.Generator | values.Seed | values.Tallies | values.Unbound | None

Remake = Callable[[Sequence[Value]], Value]


@dataclass(frozen=True)
class _Itself:
    """Of a value that is like no other."""

    identity: int
    value: Value = field(compare=False)


def family_of(value: Value) -> Hashable:
    match value:
        case Const() | Var():
            return NUMBER
        case str() | values.Word() | values.Text() | values.Unread():
            return TEXT
        case Items() | values.List() | values.HeapList() | values.Listed():
            return LIST
        case Record():
            return DICT
        case values.Set():
            return value.kind
        case Ref(cls=values.Class() as cls):
            return kind if (kind := cls.find(FAMILY)) in (DICT, SET, "frozenset") else cls
        case values.Namespace(cls=values.Class() as cls):
            return cls
        case Ref():
            return type(value).__name__
        case View() | values.Lazy():
            return value.type, len(value.shape)
        case values.Named(behaviour=values.FROZEN):
            return tuple(map(family_of, value))
        case tuple() if not isinstance(value, values.Enumeration):
            return len(value), fields_of(value), behaviour_of(value)
        case values.Complex():
            return complex
        case values.Method():
            return values.Method, value.name, value.after
        case values.Counted() if value.ends:
            return range
        case values.Routine():
            return value.family
    return value if isinstance(value, _PLAIN) else _Itself(id(value), value)


def tag_of(b: Builder, family: Hashable) -> Const:
    return Const(b.heap.tags.setdefault(family, len(b.heap.tags)), INT)


def as_either(b: Builder, value: Value) -> Either:
    if isinstance(value, Either):
        return value
    return Either(tag_of(b, family := family_of(value)), {family: value})


def taken_apart(b: Builder, value: Value) -> tuple[Sequence[Value], Remake] | None:
    """The parts of a value that is no more than those, and how to put others together alike."""
    match value:
        case tuple() if not isinstance(value, Items | values.Enumeration):
            return value, partial(like, value)
        case values.Complex():
            return (value.real, value.imag), lambda two: values.Complex(*map(values.numeric, two))
        case values.Method():
            return (value.owner,), lambda one: replace(value, owner=one[0])
        case values.Counted() if value.ends:
            return value.ends, lambda ends: b.call(values.Library("builtins.range"), *ends)
        case values.Routine():
            return value.taken_apart()
    return None


def is_on_heap(value: Value) -> bool:
    return isinstance(value.storage, Region) if isinstance(value, View) else isinstance(value, Ref)


def sites_of(value: Value) -> frozenset[values.Site]:
    """Where a list, a dict, a set or an array that is not on the heap may have been made."""
    match value:
        case Items() | values.List() | Record():
            return value.sites
        case values.Set():
            return sites_of(value.members)
        case View():
            return value.storage.sites
    return frozenset()


def is_constant(value: Value) -> bool:
    """The same thing in every sample, and in every walk."""

    def numbers(part: Value) -> Sequence[object]:
        if isinstance(part, values.Counted):
            return part.ends
        return (part.offset, *part.shape, *part.strides) if isinstance(part, View) else (part,)

    return not any(
        sites_of(part)
        or isinstance(part, values.Text | values.Unread)
        or (isinstance(part, Record) and part.origins)
        or (isinstance(part, View) and part.storage.is_local)
        or (isinstance(part, values.Routine) and not part.is_constant)
        or any(
            isinstance(x, Var | values.Word | Ref | Either | values.Maybe) for x in numbers(part)
        )
        for part in values.parts(value)
    )
