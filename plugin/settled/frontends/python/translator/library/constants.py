"""Copies a module's list, dict, set, array or object to the heap, at the start of each sample."""

from itertools import accumulate

from ..form import Const, Operand
from ..meaning import dicts, heap_lists, instances, lists, memory, values
from ..meaning.arithmetic import number
from ..meaning.builder import ONE, Builder
from ..meaning.cells import once
from ..meaning.control import count_up
from ..meaning.families import is_constant
from ..meaning.iteration import counted, is_spelt_out, key_value
from ..meaning.sharing import on_heap, pool_of
from ..meaning.values import (
    Class,
    Counted,
    HeapList,
    Items,
    Library,
    Ref,
    Value,
    View,
    described,
)
from ..places import Refusal, Unsupported
from ..primitives import ops
from ..scalars import INT
from .toolkit import tool

_MOST_COPIES = 300  # that each have their own statements
_MOST_ITEMS = 20_000  # a sample would spend more on the copy than CPython on most samples
_MANY = 8


def _filled(b: Builder, items: Counted) -> HeapList:
    made = heap_lists.new_list(b, count := items.count())
    count_up(b, lambda: count, lambda i: heap_lists.write_item(b, made, i, items.item(i)))
    return made


def _ragged(b: Builder, rows: tuple[Value, ...]) -> Counted | None:
    """Many lists of plain items are made by one loop, from a table of them all."""
    listed = [row for row in rows if isinstance(row, Items)]
    flat = tuple(item for row in listed for item in row)
    if not (_MANY < len(listed) == len(rows) and lists.fits_a_table(b, flat)):
        return None
    ends = tuple(Const(end, INT) for end in accumulate(map(len, listed), initial=0))
    items, end_of = counted(b, flat).item, counted(b, ends).item

    def row(place: Operand) -> Value:
        start = number(b, end_of(place))
        count = b.op(ops.SUBTRACT, number(b, end_of(b.op(ops.ADD, place, ONE))), start)
        with b.setting(site=(*b.site, "its rows")):
            made = _filled(b, Counted(lambda: count, lambda i: items(b.op(ops.ADD, start, i))))
        b.heap.learn(made.pool.root, "has_constants", True)
        return made

    return Counted(lambda: Const(len(rows), INT), row)


def _pairs(b: Builder, record: values.Record) -> Value:
    if not (rows := _ragged(b, tuple(record.entries.values()))):
        return record
    keys = counted(b, tuple(key_value(b, key) for key in record.entries))
    return Counted(keys.count, lambda i: (keys.item(i), rows.item(i)))


def _refuse_large(b: Builder, value: Value) -> None:
    is_view = isinstance(value, View)
    size = (
        value.storage.capacity if isinstance(value, View) else sum(1 for _ in values.parts(value))
    )
    if size > _MOST_ITEMS * (1 + 4 * is_view) or len(b.made) > _MOST_COPIES:
        raise Unsupported(f"{described(value)} is too large a constant to be used so.")


def _copy(b: Builder, value: Value) -> Ref | View:
    match value:
        case values.Namespace(cls=Class() as cls):
            if cls.obstacle:
                raise Refusal(f"the class `{cls.name}` does not compile: {cls.obstacle}.")
            with instances.being_made(b, (b.site, cls), cls) as made:
                for name in value.attributes:
                    if isinstance(cls.find(name), values.Routine | values.Descriptor):
                        continue
                    with b.setting(site=(*b.site, name)):
                        instances.set_own(b, made, name, value.attributes[name])
            return made
        case values.Record(counts=True):
            return on_heap(b, b.call(Library("collections.Counter"), value))
        case values.Record(has_default=True):
            raise Refusal("a constant defaultdict is read only at constant keys.")
        case values.Record():
            return on_heap(b, dicts.new_dict(b, _pairs(b, value)))
        case values.Set():
            return on_heap(b, b.call(Library(f"builtins.{value.kind}"), value.members))
        case View() if not isinstance(value, values.Listed):
            (copy := memory.copied(b, value)).storage.read_only = True
            return copy
        case tuple() if is_spelt_out(b, value):
            rows = _ragged(b, value)
            return _filled(b, rows) if rows else heap_lists.list_of(b, value)
    return _filled(b, counted(b, value))


@tool("copy_of_constant")
def _copy_of_constant(b: Builder, value: Value) -> Value:
    def make() -> tuple[Value, Value]:
        _refuse_large(b, value)
        b.heap.sites.add(site := (*b.site, "a constant"))
        with b.setting(site=site, in_prologue=True), b.afresh():
            made = _copy(b, value)
        b.heap.learn(pool_of(b, made), "has_constants", True)
        return made, value  # the value's id must not be used again

    return (once(b, id(value), make) if is_constant(value) else make())[0]
