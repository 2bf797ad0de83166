"""Making dicts, and the methods of those that are Records or have fields."""

from collections.abc import Callable, Iterable
from functools import partial

from ..form import Const
from ..meaning import dicts, indexing, records
from ..meaning.builder import Builder, Level, kind_of
from ..meaning.comparisons import contains
from ..meaning.control import branch
from ..meaning.iteration import key_value, lasting, spelt_out
from ..meaning.sharing import in_order
from ..meaning.values import Entries, Key, Method, Record, Ref, SetLike, Stream, Value
from ..scalars import INT
from .registry import Written, builtin, enter, handles
from .written import tables

of_records, of_fields = partial(handles, home="dict"), partial(handles, home="fields")


def _pairs(b: Builder, given: Value) -> Value:
    is_on_heap = isinstance(given, Ref) and dicts.is_mapping(given)
    return b.call(Method(given, "items")) if is_on_heap else given


@builtin("dict")
def _dict(b: Builder, pairs: Value = (), /, **entries: Value) -> Value:
    more = {name: lasting(b, value) for name, value in entries.items()}
    if not more:
        return dicts.new_dict(b, _pairs(b, pairs))
    first = b.call(Method(pairs, "items")) if dicts.is_mapping(pairs) else pairs
    return dicts.new_dict(b, (*spelt_out(b, first), *more.items()))


enter("equal_dicts", lambda b, *both: b.call(Written(tables.are_equal), *both), "toolkit")
enter("copy", _dict, "dict")
enter("copy", _dict, "fields")
enter(
    "dict.fromkeys",
    lambda b, keys, value=None, /: b.call(Written(tables.from_keys), keys, value),
    "builtins",
)


def _view(record: Record, items: Iterable[Value], kind: type[Entries] = SetLike) -> Entries:
    (view := kind(items)).record = record
    return view


@of_records("keys")
def _keys(b: Builder, record: Record, /) -> Entries:
    return _view(record, (key_value(b, key) for key in in_order(b, record)))


@of_records("values")
def _values(b: Builder, record: Record, /) -> Entries:
    return _view(record, in_order(b, record).values(), Entries)


@of_records("items")
def _items(b: Builder, record: Record, /) -> Value:
    return _view(record, zip(_keys(b, record), _values(b, record), strict=True))


@of_records("get")
@of_fields("get")
def _get(b: Builder, owner: Value, key: Value, default: Value = None, /) -> Value:
    return branch(
        b, contains(b, owner, key), partial(indexing.read, b, owner, key), lambda: default
    )


@of_fields("__contains__")
def _has(b: Builder, fields: Ref, key: Value, /) -> Value:
    return dicts.by_key(b, fields, key, partial(dicts.has_entry, b, fields))


@of_fields("__getitem__")
def _entry(b: Builder, fields: Ref, key: Value, /) -> Value:
    def entry(name: Key) -> Value:
        b.insist(
            dicts.has_entry(b, fields, name),
            f"KeyError: {name!r}".replace("{}", "{ }"),
            raises=kind_of(KeyError),
        )
        return records.field_of(b, fields, name)

    return dicts.by_key(b, fields, key, entry)


@of_fields("__setitem__")
def _set_entry(b: Builder, fields: Ref, key: Value, value: Value, /) -> None:
    dicts.by_key(b, fields, key, lambda name: dicts.set_entry(b, fields, name, value))


def _each_entry(b: Builder, fields: Ref, item: Callable[[Key], Value]) -> Stream:
    """A value is read only when the loop comes to it."""
    names = dicts.keys_in_order(b, fields)

    def feed(body: Callable[[Value], None]) -> None:
        with b.setting(levels=[*b.levels, Level(Const(len(names), INT))]):
            for name in names:
                body(item(name))

    return Stream(feed, lambda: [*map(item, names)], lambda: tuple(map(item, names)))


@of_fields("keys __iter__")
def _field_keys(b: Builder, fields: Ref, /) -> Value:
    return _view(Record({}), (key_value(b, name) for name in dicts.keys_in_order(b, fields)))


@of_fields("values")
def _field_values(b: Builder, fields: Ref, /) -> Value:
    return _each_entry(b, fields, partial(records.field_of, b, fields))


@of_fields("items")
def _field_items(b: Builder, fields: Ref, /) -> Value:
    return _each_entry(
        b, fields, lambda name: (key_value(b, name), records.field_of(b, fields, name))
    )


enter("__len__", lambda b, fields, /: b.number(len(dicts.keys_in_order(b, fields))), "fields")
