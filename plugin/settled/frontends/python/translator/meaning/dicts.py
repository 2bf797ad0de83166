"""Dicts. One that has a single name and constant keys is a Record, and needs no memory.

On the heap it has a field for each key, so each value keeps its own type. If only the run knows
the keys or their order, it is a hash table instead: see library/written/tables.py.
"""

from collections.abc import Callable, Sequence
from typing import Final

from ..form import Operand
from ..places import Refusal
from ..reading.capsule import FAMILY
from . import lists, records
from .arithmetic import number
from .builder import Builder
from .cases import by_words
from .families import DICT
from .instances import being_made, has_own, initialise, set_own
from .iteration import key_value, spelt_out
from .objects import is_plain_key
from .sharing import in_order, make_table, on_heap, refuse_if_constant
from .texts import examine
from .values import (
    UNBOUND,
    Class,
    Key,
    Library,
    Method,
    Record,
    Ref,
    Set,
    SetLike,
    Value,
    Word,
    class_of,
    is_number,
)

_MOST_FIELDS, _MOST_BRANCHES, _MOST_SPELT_OUT = 32, 8, 128
_OF_FIELDS = "__getitem__ __setitem__ __contains__ __len__ __iter__ keys values items get copy"

FIELDS: Final = Class(
    "dict", (), {FAMILY: DICT} | {name: Library(f"fields.{name}") for name in _OF_FIELDS.split()}
)


def constant_key(b: Builder, key: Value) -> Key:
    """Or UNBOUND, if only the run knows it."""
    examine(b, key)
    if not is_plain_key(key):
        return UNBOUND
    if isinstance(key, tuple):
        parts = tuple(constant_key(b, each) for each in key)
        return UNBOUND if UNBOUND in parts else parts
    if is_number(key) and (fixed := b.known(key)):
        return fixed.value
    return key if isinstance(key, str | None) else UNBOUND


def _as_record(b: Builder, pairs: Sequence[Value]) -> dict[Key, Value] | None:
    entries = [(constant_key(b, key), x) for key, x in (spelt_out(b, two, 2) for two in pairs)]
    return None if any(key is UNBOUND for key, _ in entries) else dict(entries)


def _listed(b: Builder, pairs: Value) -> dict[Key, Value] | None:
    """If the keys are known before the run."""
    if isinstance(pairs, Record):
        return in_order(b, pairs)
    start = len(b.block)
    try:
        with b.setting(most_spelt_out=_MOST_SPELT_OUT if b.has_heap else b.most_spelt_out):
            return _as_record(b, spelt_out(b, pairs))
    except Refusal:
        if not b.has_heap:
            raise
        del b.block[start:]
        return None


def _for_a_loop(b: Builder, pairs: Value) -> Value:
    """Written out, each insertion would be much code."""
    if isinstance(pairs, Record):
        pairs = tuple((key_value(b, key), x) for key, x in pairs.entries.items())
    return lists.as_table(b, pairs) if isinstance(pairs, tuple) and len(pairs) > 2 else pairs


def new_dict(b: Builder, pairs: Value) -> Record | Ref:
    """Of a Record, or of anything that gives keys with their values."""
    pool = b.heap.pool(key := (b.site, DICT), FIELDS)
    entries = _listed(b, pairs) if pool.cls is FIELDS else None
    if entries is not None and not b.makes_on_heap:
        return Record(dict(entries), sites=frozenset([b.site]))
    if not b.has_heap:
        raise Refusal("a dict's keys must be constants in a team or a chain.")
    if entries is None or len(entries) > _MOST_FIELDS:
        make_table(b, pool)
        assert pool.cls
        with being_made(b, key, pool.cls) as made:
            initialise(b, made)
        b.call(Method(made, "update"), _for_a_loop(b, pairs))
        return made
    if pool.first_keys is None:
        pool.first_keys = tuple(entries)
    b.heap.learn(pool, "is_uneven", pool.is_uneven or pool.first_keys != tuple(entries))
    with being_made(b, key, FIELDS) as made:
        for name, value in entries.items():
            set_own(b, made, name, value)
    return made


def is_mapping(value: Value) -> bool:
    cls = class_of(value)
    return isinstance(value, Record) or bool(
        cls and cls.is_container and cls.find("keys") is not UNBOUND
    )


def with_operators(b: Builder, value: Value) -> Value:
    """A set, a dict or a dict's view, as an object of the library's class for it."""
    if not b.has_heap:
        return value
    if isinstance(value, SetLike):
        with b.setting(site=(*b.site, "a view")):
            return b.call(Library("builtins.set"), tuple(value))
    if isinstance(value, Set | Record):
        value = on_heap(b, value)
    if isinstance(value, Ref) and value.cls is FIELDS:
        make_table(b, value.pool)
    return value


def by_key(b: Builder, fields: Ref, key: Value, action: Callable[[Key], Value]) -> Value:
    if isinstance(key, Word) and len(key.options) <= _MOST_BRANCHES:
        return by_words(b, key, action)
    if (name := constant_key(b, key)) is UNBOUND or len(fields.pool.root.slots) > _MOST_FIELDS:
        make_table(b, fields.pool)
    return action(name)


def has_entry(b: Builder, fields: Ref, name: Key) -> Operand:
    return number(b, has_own(b, fields, name))


def set_entry(b: Builder, fields: Ref, name: Key, value: Value) -> None:
    refuse_if_constant(b, fields)
    set_own(b, fields, name, value)


def keys_in_order(b: Builder, fields: Ref) -> tuple[Key, ...]:
    pool = fields.pool.root
    if pool.is_uneven or pool.slots.keys() != set(pool.first_keys or ()):
        make_table(b, pool)
    return pool.first_keys or ()


def snapshot(b: Builder, value: Value) -> Value:
    """A dict that has fields, as a Record of what they hold now."""
    if not (isinstance(value, Ref) and value.cls is FIELDS):
        return value
    if value.pool.root.is_uneven:
        raise Refusal("this dict has other keys on other paths.")
    for name in (names := list(value.pool.root.slots)):
        b.insist(has_entry(b, value, name), f"KeyError: the dict has no key {name!r}")
    return Record({name: records.field_of(b, value, name) for name in names})
