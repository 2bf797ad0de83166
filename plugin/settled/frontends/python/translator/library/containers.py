"""The methods of lists, sets and dicts. A deque is a list."""

from collections.abc import Iterable
from functools import partial

from ..form import Operand
from ..meaning import lists
from ..meaning.builder import MINUS_ONE, ONE, ZERO, Builder, kind_of
from ..meaning.comparisons import contains
from ..meaning.control import count_up, when
from ..meaning.indexing import key_of, position_in
from ..meaning.iteration import each, gathered, key_value
from ..meaning.objects import refuse_as_key
from ..meaning.values import Entries, Items, Library, List, Record, Set, Value
from ..places import Refusal
from ..primitives import ops
from .registry import enter, handles

of_lists, of_dicts = partial(handles, home="list"), partial(handles, home="dict")


def _changeable(items: Value) -> List | Items:
    if not isinstance(items, Items | List):
        raise Refusal("a tuple cannot be changed.")
    return items


@of_lists("append")
def _append(b: Builder, items: Value, item: Value, /) -> None:
    lists.append(b, _changeable(items), item)


@of_lists("extend")
def _extend(b: Builder, items: Value, more: Value, /) -> None:
    each(b, gathered(b, more) if more is items else more, partial(_append, b, items))


@of_lists("pop")
def _pop(b: Builder, items: Value, index: Value = MINUS_ONE, /) -> Value:
    items, before = lists.resize(b, _changeable(items), -1)
    position = position_in(b, index, before)
    taken = lists.read_item(b, items, position)
    if index is not MINUS_ONE:
        later = b.op(ops.SUBTRACT, b.op(ops.SUBTRACT, before, ONE), position)

        def close_gap(i: Operand) -> None:
            gap = b.op(ops.ADD, position, i)
            lists.write_item(b, items, gap, lists.read_item(b, items, b.op(ops.ADD, gap, ONE)))

        count_up(b, lambda: later, close_gap)
    return taken


@of_lists("clear")
def _clear(b: Builder, items: Value, /) -> None:
    items, _ = lists.resize(b, _changeable(items), 0)
    lists.set_length(b, items, ZERO)


enter("copy", gathered, "list")
enter("popleft", lambda b, items, /: _pop(b, items, ZERO), "list")
enter("deque", lambda b, iterable=(): gathered(b, iterable), "collections")


@handles("set", "builtins")
def _set(b: Builder, iterable: Value = (), /) -> Set:
    made = Set(lists.list_of(b, []))
    each(b, iterable, partial(_add, b, made))
    return made


@handles("add", "set")
def _add(b: Builder, given: Set, member: Value, /) -> None:
    refuse_as_key(member)
    new = b.test(ops.LOGICAL_NOT, contains(b, given, member))
    when(b, new, lambda: lists.append(b, given.members, member))


@handles("discard", "set")
def _discard(b: Builder, given: Set, member: Value, /) -> None:
    when(b, contains(b, given, member), lambda: _remove(b, given, member))


@handles("remove", "set")
def _remove(b: Builder, given: Set, member: Value, /) -> None:
    b.insist(contains(b, given, member), "KeyError: it is not in the set", raises=kind_of(KeyError))
    b.call(Library("list.remove"), given.members, member)


def _view(record: Record, items: Iterable[Value]) -> Entries:
    (view := Entries(items)).record = record
    return view


@of_dicts("keys")
def _keys(b: Builder, record: Record, /) -> Entries:
    return _view(record, (key_value(b, key) for key in record.entries))


@of_dicts("values")
def _values(b: Builder, record: Record, /) -> Entries:
    return _view(record, record.entries.values())


@of_dicts("items")
def _items(b: Builder, record: Record, /) -> Value:
    return _view(record, zip(_keys(b, record), _values(b, record), strict=True))


@of_dicts("get")
def _get(b: Builder, record: Record, key: Value, default: Value = None, /) -> Value:
    return record.entries.get(key_of(b, key), default)


@of_dicts("copy")
def _copy(b: Builder, record: Record, /) -> Value:
    return Record(record.entries)
