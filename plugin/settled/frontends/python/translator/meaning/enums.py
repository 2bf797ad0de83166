"""Enums. A member that only the run knows is a Word whose options are all members."""

from collections.abc import Callable, Sequence
from functools import partial

from ..form import Operand
from ..places import Refusal
from ..primitives import ops
from . import arithmetic
from .builder import FALSE, TRUE, Builder, Ended
from .control import branch
from .memory import stored
from .objects import usable
from .values import (
    UNBOUND,
    Descriptor,
    Enumeration,
    Maybe,
    Member,
    Method,
    Record,
    Routine,
    Value,
    Word,
    described,
    is_number,
    membership_of,
)


def _candidates(value: Value) -> Sequence[Value]:
    return sorted(value.options) if isinstance(value, Word) else [value]


def enumeration_of(value: Value) -> Enumeration | None:
    """The one of which it is certain to be a member."""
    found = [membership_of(each) for each in _candidates(value)]
    by_number = {each.of.number: each.of for each in found if each}
    return by_number.popitem()[1] if len(by_number) == 1 and all(found) else None


def _is_in(value: Value, enumeration: Enumeration) -> bool:
    return (own := enumeration_of(value)) is not None and own.number == enumeration.number


def is_instance(b: Builder, value: Value, enumeration: Enumeration) -> Operand:
    if isinstance(value, Maybe):
        return b.both(value.present, is_instance(b, value.value, enumeration))
    if _is_in(value, enumeration):
        return TRUE
    only_members = all(isinstance(each, Member) for each in enumeration)
    if enumeration_of(value) is not None or (only_members and not _may_be_member(value)):
        return FALSE
    raise Refusal(f"this may or may not be a member of `{enumeration.cls.name}`.")


def _is_equal(b: Builder, x: Value, y: Value) -> Operand:
    if is_number(x) and is_number(y):
        return arithmetic.compare(b, ops.EQUAL, x, y)
    if isinstance(x, str | Word) and isinstance(y, str | Word):
        if isinstance(y, str) and y not in _candidates(x):
            return FALSE
        return b.test(ops.EQUAL, b.code_of(x), b.code_of(y))
    if all(is_number(z) or isinstance(z, str | Word | None) for z in (x, y)):
        return b.number(x is y)
    raise Refusal(f"an Enum's member cannot be looked up by {described(x)} or {described(y)}.")


def _chosen(
    b: Builder, key: Value, pairs: Sequence[tuple[Value, Value]], otherwise: Callable[[], Value]
) -> Value:
    if not pairs:
        return otherwise()
    (option, result), rest = pairs[0], partial(_chosen, b, key, pairs[1:], otherwise)
    return branch(b, _is_equal(b, key, option), lambda: usable(result), rest)


def _fail(b: Builder, text: str) -> Value:
    b.insist(FALSE, text)
    raise Ended


def _own(member: Value, name: str) -> Value:
    membership = membership_of(member)
    return membership.attributes.get(name, UNBOUND) if membership else UNBOUND


def by_value(b: Builder, enumeration: Enumeration, /, *given: Value, **named: Value) -> Value:
    """`State(1)`."""
    if named or len(given) != 1 or enumeration.cls.find("_missing_") is not UNBOUND:
        raise Refusal(f"this call of `{enumeration.cls.name}` is not a plain look-up.")
    if _is_in(value := given[0], enumeration):
        return value
    if any(isinstance(each, Member) for each in _candidates(value)):
        raise Refusal(f"this may be no value of `{enumeration.cls.name}`.")
    text = f"ValueError: this is not a valid {enumeration.cls.name}"
    pairs = [(_own(each, "value"), each) for each in enumeration]
    return _chosen(b, value, pairs, partial(_fail, b, text))


def by_name(b: Builder, enumeration: Enumeration, name: Value) -> Value:
    """`State["A"]`."""
    if not isinstance(name, str | Word):
        raise Refusal(f"`{enumeration.cls.name}` is indexed by names.")
    text = f"KeyError: {enumeration.cls.name} has no such member"
    return _chosen(b, name, list(enumeration.names.items()), partial(_fail, b, text))


def is_enums(owner: Value) -> bool:
    return isinstance(owner, Enumeration) or enumeration_of(owner) is not None


def attribute(b: Builder, owner: Value, name: str) -> Value:
    """Of an Enum or of a member."""
    enumeration = owner if isinstance(owner, Enumeration) else enumeration_of(owner)
    assert enumeration is not None
    is_class, found = owner is enumeration, enumeration.cls.find(name)
    if isinstance(found, Descriptor) and found.how == "property" and not is_class:
        return b.call(usable(found.function), owner)
    pairs = [(each, _own(each, name)) for each in _candidates(owner)]
    is_replaced = name in ("name", "value") and found is not UNBOUND
    if not is_replaced and all(own is not UNBOUND for _, own in pairs):
        return _chosen(b, owner, pairs[:-1], lambda: usable(pairs[-1][1]))
    match found:
        case _ if name in enumeration.names:
            return enumeration.names[name]
        case _ if name == "__members__" and is_class:
            return Record(dict(enumeration.names.items()), frozenset())
        case Descriptor("staticmethod"):
            return usable(found.function)
        case Descriptor("classmethod"):
            return Method(enumeration, name)
        case Routine():
            return found if is_class else Method(owner, name)
        case _ if found is UNBOUND and not (is_class or isinstance(enumeration[0], Member)):
            return Method(owner, name)  # of a string or an integer
    raise Refusal(f"`{enumeration.cls.name}` has no `{name}` that settled can use.")


def function_of(method: Method) -> Value:
    """If it is an Enum's own, or else UNBOUND."""
    owner = method.owner
    enumeration = owner if isinstance(owner, Enumeration) else enumeration_of(owner)
    found = UNBOUND if enumeration is None else enumeration.cls.find(method.name)
    return found.function if isinstance(found, Descriptor) else found


def call(b: Builder, method: Method, /, *given: Value, **named: Value) -> Value:
    keywords = {name: stored(b, each) for name, each in named.items()}
    arguments = (stored(b, each) for each in given)
    return b.call(usable(function_of(method)), method.owner, *arguments, **keywords)


def _may_be_member(value: Value) -> bool:
    held = value.value if isinstance(value, Maybe) else value
    return any(map(membership_of, _candidates(held)))


def is_about_members(x: Value, y: Value) -> bool:
    return _may_be_member(x) or _may_be_member(y)


def is_same(b: Builder, x: Value, y: Value) -> Operand:
    """`x is y`, where one of them may be a member."""
    own, other = enumeration_of(x), enumeration_of(y)
    if own is not None and other is not None:
        return _is_equal(b, x, y) if own.number == other.number else FALSE
    if all(isinstance(each, Member) for z in (x, y) for each in _candidates(z)):
        return _is_equal(b, x, y)
    raise Refusal("this may only be equal to an Enum's member, and not be it.", "Use `==`.")
