"""Gets a list, a dict, a set, an array or an object onto the heap, where names can share it."""

from typing import TypeVar

from ..places import Refusal
from . import memory, values
from .builder import Builder, Restart
from .families import is_on_heap, sites_of
from .values import Library, Pool, Ref, Value, View, described

T = TypeVar("T", bound=Ref | View)


def is_shared_by_address(value: Value) -> bool:
    if isinstance(value, values.Namespace):
        return value.cls is not None
    return isinstance(value, Ref | View | values.Items | values.List | values.Record | values.Set)


def pool_of(b: Builder, thing: Ref | View) -> Pool:
    return (thing.pool if isinstance(thing, Ref) else b.heap.of_regions[thing.storage]).root


def on_heap(b: Builder, value: Value) -> Ref | View:
    """The walk starts again if the sample makes it elsewhere. A constant is copied."""
    if isinstance(value, Ref) or (isinstance(value, View) and value.storage in b.heap.of_regions):
        return value
    b.move_to_heap(sites_of(value))
    if isinstance(value, View) and is_on_heap(value):  # a list's items, as the library sees them
        return memory.copied(b, value)
    if sites_of(value) or not b.has_heap or (isinstance(value, values.Record) and value.origins):
        raise Refusal(f"{described(value)} cannot be shared so here.")
    copy = b.call(Library("toolkit.copy_of_constant"), value)
    assert isinstance(copy, Ref | View)
    return copy


def shared(b: Builder, value: Value, kind: type[T]) -> T:
    """As `on_heap`, for a value whose family is known."""
    thing = on_heap(b, value)
    assert isinstance(thing, kind)
    return thing


def in_order(b: Builder, record: values.Record) -> dict[values.Key, Value]:
    """Its entries, where their order matters."""
    if not record.has_order:
        b.share_on_heap(record.sites)
        raise Refusal("this dict's keys have another order on another path.")
    return record.entries


def join_pools(b: Builder, first: Pool, second: Pool) -> Pool:
    if first.root.cls is not second.root.cls:
        for pool in (first, second):
            make_table(b, pool)
    return b.heap.join(first, second)


def make_table(b: Builder, pool: Pool) -> None:
    """Of dicts that have had a field for each key."""
    table = b.call(Library("toolkit.container"), "Table")
    assert isinstance(table, values.Class)
    if pool.root.cls is not table:
        pool.root.cls, pool.root.slots = table, {}
        raise Restart


def refuse_if_constant(b: Builder, thing: Ref) -> None:
    """Before a change to it."""
    if thing.pool.root.has_constants and not b.in_prologue:
        raise Refusal(
            f"this may change {described(thing)} that would outlive the sample.",
            "Change a copy of it.",
        )
