"""The methods of lists, and sets where there is no heap. A deque is a list."""

from functools import partial

from ..form import Const, Operand
from ..meaning import heap_lists, lists, records
from ..meaning.arithmetic import integer
from ..meaning.builder import MINUS_ONE, ONE, ZERO, Builder, kind_of
from ..meaning.comparisons import contains
from ..meaning.control import count_up, when
from ..meaning.indexing import position_in
from ..meaning.iteration import each, gathered
from ..meaning.objects import is_plain_key
from ..meaning.sharing import shared
from ..meaning.values import HeapList, Items, Library, List, Set, Value, bound
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from .heap_tools import container
from .registry import Written, enter, handles
from .written import deques

_MOST_SHIFTED = 256  # items, when the first is taken; on the heap none is

of_lists = partial(handles, home="list")


def _changeable(items: Value) -> List | Items | HeapList:
    if not isinstance(items, Items | List | HeapList):
        raise Refusal("a tuple cannot be changed.")
    return items


@of_lists("append")
def _append(b: Builder, items: Value, item: Value, /) -> None:
    lists.append(b, _changeable(items), item)


@of_lists("extend")
def _extend(b: Builder, items: Value, more: Value, /) -> None:
    may_be_itself = more is items or (
        isinstance(more, HeapList)
        and isinstance(items, HeapList)
        and more.pool.root is items.pool.root
    )
    each(b, gathered(b, more) if may_be_itself else more, partial(_append, b, items))


def _shortened(b: Builder, items: List | Items | HeapList) -> tuple[List | HeapList, Operand]:
    """By one, with its length before."""
    if not isinstance(items, HeapList):
        return lists.resize(b, items, -1)
    before = heap_lists.length(b, items)
    b.insist(
        b.test(ops.LESS, ZERO, before),
        "IndexError: pop from an empty list",
        raises=kind_of(IndexError),
    )
    heap_lists.set_length(b, items, b.op(ops.SUBTRACT, before, ONE))
    return items, before


@of_lists("pop")
def _pop(b: Builder, items: Value, index: Value = MINUS_ONE, /) -> Value:
    is_first = isinstance(index, Const) and not index.value
    if is_first and isinstance(items, List) and bound(items.columns[0].shape[0]) > _MOST_SHIFTED:
        b.move_to_heap(items.sites)
    items, before = _shortened(b, _changeable(items))
    position = position_in(b, index, before)
    taken = lists.read_item(b, items, position)
    if isinstance(items, HeapList) and is_first:
        heap_lists.start_later(b, items)
    elif index is not MINUS_ONE:
        later = b.op(ops.SUBTRACT, b.op(ops.SUBTRACT, before, ONE), position)

        def close_gap(i: Operand) -> None:
            gap = b.op(ops.ADD, position, i)
            lists.write_item(b, items, gap, lists.read_item(b, items, b.op(ops.ADD, gap, ONE)))

        if isinstance(items, HeapList):
            heap_lists.move_items(b, items, position, b.op(ops.ADD, position, ONE), later)
        else:
            count_up(b, lambda: later, close_gap)
    return taken


@handles("open_gap", "toolkit")
def _open_gap(b: Builder, items: List | HeapList, at: Value) -> None:
    """Moves the items from there on by one place, over the last."""
    items = lists.changeable(b, items)
    at, last = integer(b, at), b.op(ops.SUBTRACT, lists.length(b, items), ONE)
    later = b.op(ops.SUBTRACT, last, at, type=INT)

    def move(i: Operand) -> None:
        gap = b.op(ops.SUBTRACT, last, i)
        lists.write_item(b, items, gap, lists.read_item(b, items, b.op(ops.SUBTRACT, gap, ONE)))

    if isinstance(items, HeapList):
        heap_lists.move_items(b, items, b.op(ops.ADD, at, ONE), at, later)
    else:
        count_up(b, lambda: later, move)


@of_lists("clear")
def _clear(b: Builder, items: Value, /) -> None:
    if isinstance(items := _changeable(items), HeapList):
        heap_lists.set_length(b, items, ZERO)
    else:
        lists.set_length(b, lists.resize(b, items, 0)[0], ZERO)


@handles("deque", "collections")
def _deque(b: Builder, iterable: Value = (), maxlen: Value = None) -> Value:
    b.heap.learn(b.heap, "deques", b.heap.deques | {b.site})
    if maxlen is None:
        return gathered(b, iterable)
    made = shared(b, lists.list_of(b, []), HeapList)
    records.set_field(b, made, heap_lists.LIMIT, maxlen)
    _extend(b, made, iterable)
    return made


@handles("unchecked", "toolkit")
def _unchecked(b: Builder, items: Value) -> Value:
    """The items that a list has now, to be changed at indices that are known to be in range."""
    return heap_lists.buffer_of(b, items) if isinstance(items, HeapList) else items


@of_lists("copy")
def _copy(b: Builder, items: Value, /) -> Value:
    copy = gathered(b, items)
    return b.call(Written(deques.like), items, copy) if isinstance(items, HeapList) else copy


@handles("prepend", "toolkit")
def _prepend(b: Builder, items: Value, item: Value) -> None:
    if isinstance(items, List) and bound(items.columns[0].shape[0]) > _MOST_SHIFTED:
        b.move_to_heap(items.sites)
    if isinstance(items, HeapList):
        heap_lists.prepend(b, items, item)
    else:
        b.call(Library("list.insert"), items, ZERO, item)


enter("popleft", lambda b, items, /: _pop(b, items, ZERO), "list")


@handles("set", "builtins")
def _set(b: Builder, iterable: Value = (), /) -> Value:
    if b.has_heap:
        return b.call(container(b, "HashSet"), iterable)
    made = Set(lists.list_of(b, []))
    each(b, iterable, partial(_add, b, made))
    return made


@handles("add", "set")
def _add(b: Builder, given: Set, member: Value, /) -> None:
    if not is_plain_key(member):
        raise Refusal("an object with its own `==` cannot be a key.")
    new = b.test(ops.LOGICAL_NOT, contains(b, given, member))
    when(b, new, lambda: lists.append(b, given.members, member))


@handles("discard", "set")
def _discard(b: Builder, given: Set, member: Value, /) -> None:
    when(b, contains(b, given, member), lambda: _remove(b, given, member))


@handles("remove", "set")
def _remove(b: Builder, given: Set, member: Value, /) -> None:
    b.insist(contains(b, given, member), "KeyError: it is not in the set", raises=kind_of(KeyError))
    b.call(Library("list.remove"), given.members, member)
