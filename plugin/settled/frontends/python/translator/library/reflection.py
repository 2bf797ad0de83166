"""Attributes by their names, and the fields of a NamedTuple or a dataclass as a whole."""

import ast
from functools import partial
from typing import NamedTuple

from ..meaning import dicts, instances, records, values
from ..meaning.arithmetic import number, present
from ..meaning.attributes import attribute
from ..meaning.builder import Builder
from ..meaning.cases import by_forms, by_words
from ..meaning.control import branch
from ..meaning.iteration import lasting, spelt_out
from ..meaning.objects import own_method
from ..meaning.values import (
    UNBOUND,
    Class,
    Library,
    Maybe,
    Named,
    Record,
    Ref,
    Value,
    Word,
    described,
)
from ..places import Refusal
from .classes import python_class
from .registry import ENTRIES, builtin, handles

_NAMESPACE = Class(
    "SimpleNamespace", (), {"__eq__": values.Opaque("`==` of a SimpleNamespace"), "__hash__": None}
)


class _Empty(NamedTuple):
    pass


_PROTOCOLS = ("__len__", "__iter__", "__getitem__", "__call__")


def _known(name: Value) -> str:
    if not isinstance(name, str):
        raise Refusal("an attribute's name must be known before the run.")
    return name


@builtin("hasattr")
def _hasattr(b: Builder, owner: Value, name: Value, /) -> Value:
    if isinstance(name, Word):
        return by_words(b, name, partial(_hasattr, b, owner))
    if isinstance(owner, Maybe):
        return by_forms(b, owner, lambda form: _hasattr(b, form, name))
    name, cls = _known(name), values.class_of(owner)
    if cls and not cls.is_container and (name[0] != "_" or name[1:2] != "_" or name in _PROTOCOLS):
        member = instances.class_member(b, cls, name)
        if isinstance(member, values.Descriptor) and member.how == "property":
            attribute(b, owner, name)  # Python runs it
        if member is not UNBOUND or name in values.fields_of(owner):
            return b.number(True)
        if isinstance(owner, Ref):
            return instances.has_own(b, owner, name)
        if isinstance(owner, values.Namespace):
            return b.number(name in owner.attributes)
        return b.number(not values.is_dataclass_object(owner) and hasattr(_Empty, name))
    if name in _PROTOCOLS[:2] and not (values.is_instance(owner) or values.behaviour_of(owner)):
        return b.number(hasattr(python_class(b, owner), name))
    raise Refusal(f"settled cannot tell whether {described(owner)} has `{name}`.")


@builtin("getattr")
def _getattr(b: Builder, owner: Value, name: Value, default: Value = ..., /) -> Value:
    if isinstance(name, Word):
        return by_words(b, name, lambda text: _getattr(b, owner, text, default))
    has = b.number(True) if default is ... else number(b, _hasattr(b, owner, name))
    return branch(b, has, lambda: attribute(b, present(b, owner), _known(name)), lambda: default)


@builtin("setattr")
def _setattr(b: Builder, owner: Value, name: Value, value: Value, /) -> Value:
    if isinstance(name, Word):
        return by_words(b, name, lambda text: _setattr(b, owner, text, value))
    if _known(name) not in b.heap.reassigned:
        b.heap.learn(b.heap, "reassigned", b.heap.reassigned | {name})
    instances.write_attribute(b, present(b, owner), _known(name), lasting(b, value))
    return None


@builtin("callable")
def _callable(b: Builder, value: Value, /) -> Value:
    if isinstance(value, Maybe):
        return by_forms(b, value, partial(_callable, b))
    if (
        isinstance(value, values.Method)
        and values.class_of(value.owner)
        and not values.is_container(value.owner)
    ):
        return b.number(True)
    if isinstance(value, values.Routine | Class | values.TupleClass) or own_method(value, "call"):
        return b.number(True)
    if isinstance(value, Library) and value.name in ENTRIES:
        return b.number(True)
    return b.number("__call__" in dir(python_class(b, value)))


@handles("SimpleNamespace", "types")
def _namespace(b: Builder, /, **attributes: Value) -> Value:
    with instances.being_made(b, (b.site, _NAMESPACE), _NAMESPACE) as made:
        for name, value in attributes.items():
            instances.set_own(b, made, name, lasting(b, value))
    return made


@handles("namedtuple", "collections")
def _namedtuple(b: Builder, typename: Value, field_names: Value) -> Value:
    names = (
        field_names.replace(",", " ").split()
        if isinstance(field_names, str)
        else spelt_out(b, field_names)
    )
    fields = tuple(map(_known, names))
    if len({name for name in fields if name.isidentifier() and name[0] != "_"}) < len(fields):
        raise Refusal("a namedtuple's fields must be distinct names.")
    return values.TupleClass(_known(typename), fields, {})


def _fields(b: Builder, owner: Value) -> dict[str, Value]:
    cls = values.class_of(owner := present(b, owner))
    if not (names := cls.fields if cls else values.fields_of(owner)):
        raise Refusal(f"{described(owner)} has no fields.")
    return {name: attribute(b, owner, name) for name in names}


@handles("replace", "dataclasses")
@handles("_replace", "toolkit")
def _replace(b: Builder, owner: Value, /, **changes: Value) -> Value:
    fields = _fields(b, owner := present(b, owner))
    if unknown := sorted(changes.keys() - fields.keys()):
        raise Refusal(f"{described(owner)} has no field `{unknown[0]}`.")
    fields |= {name: lasting(b, value) for name, value in changes.items()}
    if isinstance(owner, Named):
        return values.like(owner, fields.values())
    return b.call(values.class_of(owner), **fields)


@handles("_asdict", "toolkit")
def _as_dict(b: Builder, owner: Value, /) -> Value:
    return dicts.new_dict(b, tuple(_fields(b, owner).items()))


@handles("asdict", "dataclasses")
def _as_copied_dict(b: Builder, obj: Value) -> Value:
    def copied(value: Value) -> Value:
        inner = value.value if isinstance(value, Maybe) else value
        if isinstance(inner, values.Array):
            return b.call(Library("copy.deepcopy"), value)
        if values.is_number(inner) or isinstance(inner, str | Word | None):
            return value
        raise Refusal(f"`asdict` does not compile for a field that is {described(value)}.")

    return dicts.new_dict(b, tuple((name, copied(x)) for name, x in _fields(b, obj).items()))


@builtin("vars")
def _vars(b: Builder, owner: Value, /) -> Value:
    """Python's follows the object's changes, so this one must be the model's result."""
    if not (
        len(b.site) == 1
        and any(isinstance(x, ast.Return) and x.value is b.site[0] for x in ast.walk(b.model))
    ):
        raise Refusal("`vars` compiles only as the result of the model's own function.")
    if isinstance(owner, Named) and values.is_dataclass_object(owner):
        return _as_dict(b, owner)
    if not isinstance(owner, Ref) or not owner.cls or owner.cls.is_container:
        raise Refusal(f"`vars` does not compile for {described(owner)}.")
    names = [name for name in records.fields_in(owner.pool) if isinstance(name, str)]
    for name in names:
        b.insist(
            number(b, instances.has_own(b, owner, name)), f"AttributeError: it has no `{name}`"
        )
    return Record({name: records.field_of(b, owner, name) for name in names})
