"""Lists. One that changes is given memory, for which the walk starts again.

That is room set aside before the run, if its length has a bound and its items are plain. Any other
list lies on the heap: see heap_lists.py.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from ..form import Const, Operand
from ..places import Refusal
from ..primitives import ops
from ..scalars import BOOL, INT, joined
from . import heap_lists, memory
from .arithmetic import number, present
from .builder import FALSE, ONE, ZERO, Builder, Ended, ListLesson, Restart, kind_of
from .families import is_constant, is_on_heap, sites_of
from .sharing import refuse_if_constant, shared
from .values import (
    Array,
    HeapList,
    ItemForm,
    Items,
    List,
    Named,
    Site,
    Value,
    View,
    Word,
    behaviour_of,
    bound,
    described,
    fields_of,
    is_number,
    joined_options,
    like,
    options_of,
    parts,
    storages_in,
)

_NO_ITEM_YET = ItemForm((BOOL,))


def _form_of(b: Builder, value: Value) -> ItemForm | None:
    if is_number(value):
        return ItemForm((value.type,))
    if is_on_heap(value):
        return None
    if isinstance(value, Array):
        lengths = [b.known(length) for length in value.shape]
        row = tuple(length.integer for length in lengths if length)
        return ItemForm((value.type,), row=row) if all(lengths) else None
    if isinstance(value, List) and not value.counter and value.form.fields is None:
        whole = _form_of(b, value.columns[0])
        return whole and replace(whole, types=value.form.types, nested=True)
    if isinstance(value, Items):
        if not (inner := common_form(b, value)) or inner.fields is not None:
            return None
        return replace(inner, row=(len(value), *inner.row), nested=True)
    if isinstance(value, tuple) and value and all(map(is_number, value)):
        types = tuple(x.type for x in value if is_number(x))
        return ItemForm(types, fields_of(value), behaviour=behaviour_of(value))
    return None


def _coded(b: Builder, value: Value) -> Value:
    """With numbers in place of its strings."""
    if isinstance(value, str | Word):
        return b.code_of(value)
    if isinstance(value, tuple) and not isinstance(value, Items):
        return like(value, (_coded(b, x) for x in value))
    return value


def _stored_form(b: Builder, value: Value) -> ItemForm | None:
    """In memory an item may have strings too."""
    columns = enumerate(value if isinstance(value, tuple) else [value])
    words = tuple((i, options_of(x)) for i, x in columns if isinstance(x, str | Word))
    form = _form_of(b, _coded(b, value))
    return form and replace(form, words=words)


def _joined_form(b: Builder, a: ItemForm | None, other: ItemForm | None) -> ItemForm | None:
    if not (a and other) or len(a.types) != len(other.types):
        return None
    types = tuple(joined(x, y, b.real) for x, y in zip(a.types, other.types, strict=True))
    options = dict(other.words)
    if replace(other, types=a.types, words=a.words) != a or options.keys() != dict(a.words).keys():
        return None
    return replace(
        a, types=types, words=tuple((i, joined_options(own, options[i])) for i, own in a.words)
    )


def common_form(b: Builder, items: Iterable[Value], strings: bool = False) -> ItemForm | None:
    # A module's list may have millions of numbers, and only their types count.
    distinct = {each.type if isinstance(each, Const) else id(each): each for each in items}
    forms = [(_stored_form if strings else _form_of)(b, each) for each in distinct.values()]
    while len(forms) > 1:  # two by two, or the strings' options would be copied for each item
        pairs = zip(forms[::2], forms[1::2], strict=False)
        forms = [*(_joined_form(b, *two) for two in pairs), *forms[len(forms) // 2 * 2 :]]
    return forms[0] if forms else None


def _described_in_full(value: Value) -> str:
    if isinstance(value, tuple) and not isinstance(value, Items):
        return f"a tuple of ({', '.join(map(described, value))})"
    return described(value)


def _refuse_items(b: Builder, sites: frozenset[Site], items: Iterable[Value]) -> NoReturn:
    b.move_to_heap(sites)
    kinds = " and ".join(dict.fromkeys(map(_described_in_full, items)))
    raise Refusal(f"a list that changes, or is indexed by a variable, cannot hold {kinds}.")


def _learn(b: Builder, sites: frozenset[Site], **changes: Any) -> NoReturn:
    before = dict(b.lessons.lists)
    for site in sites:
        b.lessons.lists[site] = replace(b.lessons.lists.get(site, ListLesson()), **changes)
    if b.lessons.lists == before:
        b.move_to_heap(sites)
        raise Refusal(
            "this list is a constant, and cannot be changed.", "Change `list(...)` of it."
        )
    raise Restart(sites)


def _growth(b: Builder, sites: frozenset[Site]) -> dict[Site, int | None]:
    lessons = (b.lessons.lists.get(site, ListLesson()) for site in sites)
    return {place: count for lesson in lessons for place, count in lesson.growth}


def empty_list(b: Builder, form: ItemForm | None, length: int) -> List | HeapList:
    """Made here, with room for this many items and for what later appends can add."""
    if b.makes_on_heap:
        return heap_lists.new_list(b, Const(length, INT))
    lesson = b.lessons.lists.get(b.site, ListLesson())
    form = _joined_form(b, form, lesson.form) or form or lesson.form or _NO_ITEM_YET
    counts = [count for _, count in lesson.growth]
    room = length + sum(count or 0 for count in counts)
    if None in counts:
        room = max(room, b.room)
    shape = tuple(Const(n, INT) for n in (room, *form.row))
    if any(memory.needs_heap(b, type, shape) for type in form.types):
        b.move_to_heap(frozenset([b.site]))
    columns = tuple(memory.reserve(b, type, shape) for type in form.types)
    counter = memory.reserve(b, INT, (ONE,)).storage if lesson.growth else None
    made = List(form, columns, counter, frozenset([b.site]), len(b.levels))
    if counter:
        set_length(b, made, Const(length, INT))
    for column in columns:
        column.storage.counter = counter
    return made


def list_of(b: Builder, items: list[Value]) -> Items | List | HeapList:
    if b.makes_on_heap:
        return heap_lists.list_of(b, items)
    if b.site not in b.lessons.lists:
        return Items(items, frozenset([b.site]))
    return _in_memory(b, items)


def note_repeated_rows(given: List) -> None:
    """A write to one would have to change the others."""
    memory.pair_up(given.columns[0].storage, given.columns[0].storage)


def _as_item(b: Builder, value: Value) -> Value:
    """Only a list on the heap can hold None."""
    return value if b.has_heap else present(b, value)


def _in_memory(b: Builder, items: Iterable[Value]) -> List:
    items = [_as_item(b, each) for each in items]
    if not (form := common_form(b, items, strings=True)) and items:
        _refuse_items(b, frozenset([b.site]), items)
    made = empty_list(b, form, len(items))
    assert isinstance(made, List)
    if made.form.row and len({*map(id, items)}) < len(items):
        note_repeated_rows(made)
    for position, each in enumerate(items):
        write_item(b, made, Const(position, INT), each)
    return made


def _numbers(value: Value) -> object:
    """As nested lists, if they are all constants."""
    if isinstance(value, tuple):
        return None if None in (inner := [*map(_numbers, value)]) else inner
    return value.value if isinstance(value, Const) else None


def _coded_table(b: Builder, items: tuple[Value, ...]) -> tuple[tuple[Value, ...], Any]:
    """With numbers in place of each column's strings, and those as an ItemForm has them."""
    rows = [x if isinstance(x, tuple) and not isinstance(x, Items) else (x,) for x in items]
    columns = list(zip(*rows, strict=False))
    words = {i: own for i, own in enumerate(columns) if any(isinstance(x, str) for x in own)}
    if not (words and all(isinstance(x, str) for own in words.values() for x in own)):
        return items, ()
    return tuple(_coded(b, x) for x in items), tuple((i, frozenset(x)) for i, x in words.items())


def fits_a_table(b: Builder, items: tuple[Value, ...]) -> bool:
    return bool(common_form(b, items, strings=True)) and (not b.in_recursion or is_constant(items))


def as_table(b: Builder, items: tuple[Value, ...]) -> List | HeapList:
    """A copy that can be indexed by a variable."""
    if items and b.has_heap and not fits_a_table(b, items):
        if is_constant(items):
            whole = b.lessons.kept.setdefault(
                ("a table", *map(id, items)), Items(items, frozenset())
            )
            return shared(b, whole, HeapList)
        if isinstance(items, Items):
            b.move_to_heap(items.sites)
        with b.setting(site=(*b.site, "a table")):
            return heap_lists.list_of(b, items)
    rows = frozenset[Site]().union(*map(sites_of, items))
    sites = items.sites if isinstance(items, Items) else rows
    coded, words = _coded_table(b, items)
    if (form := common_form(b, coded)) and (numbers := _numbers(coded)):
        form = replace(form, words=words)
        table = np.array(numbers, object)
        contents = [table] if form.fields is None else list(table.T)
        try:
            return List(form, tuple(map(memory.constant_array, contents, form.types)), None, sites)
        except OverflowError:
            raise Refusal("an integer of this list needs more than 64 bits.") from None
    with b.setting(site=()):
        made = _in_memory(b, items)
    for column in made.columns:
        column.storage.read_only, column.storage.sites = True, rows
    return replace(made, sites=sites)


def length(b: Builder, given: List | HeapList) -> Operand:
    if isinstance(given, HeapList):
        return heap_lists.length(b, given)
    room = given.columns[0].shape[0]
    return b.bounded(memory.load(b, given.counter, ZERO), bound(room)) if given.counter else room


def filled(b: Builder, given: List) -> list[View]:
    count = length(b, given)
    return [replace(column, shape=(count, *column.shape[1:])) for column in given.columns]


def row(b: Builder, view: View, position: Operand) -> View:
    offset = memory.offset_of(b, view, (position,))
    return View(view.storage, offset, view.shape[1:], view.strides[1:])


def _inner_list(b: Builder, given: List, position: Operand) -> List:
    form, rows = given.form, tuple(row(b, column, position) for column in given.columns)
    inner = ItemForm(form.types, row=form.row[1:], nested=len(form.row) > 1)
    return List(inner, rows, None, given.sites, given.depth, given.whole or form)


def read_item(b: Builder, given: List | HeapList, position: Operand) -> Value:
    if isinstance(given, HeapList):
        return heap_lists.read_item(b, given, position)
    if given.form is _NO_ITEM_YET:  # the walk starts again if it meets a write further on
        b.insist(FALSE, "IndexError: the list is empty")
        raise Ended
    if given.form.nested:
        return _inner_list(b, given, position)
    form, rows = given.form, [row(b, column, position) for column in given.columns]
    if form.row:
        return rows[0]
    loaded, words = (memory.load(b, each.storage, each.offset) for each in rows), dict(form.words)
    numbers = [Word(x, words[column]) if column in words else x for column, x in enumerate(loaded)]
    if form.fields is None:
        return numbers[0]
    return Named(numbers, form.fields, form.behaviour) if form.fields else tuple(numbers)


def has_a_name(b: Builder, value: Value) -> bool:
    return any(part is value for part in parts(*b.variables.values()))


def _may_be_repeated(given: List, row: Value, steady: list[Value]) -> bool:
    """If a loop may take the same row in every round, or the list may have it already."""
    if isinstance(row, Items):
        return any(row is each for each in parts(*steady))
    sources = storages_in([row] if isinstance(row, List | View) else [])
    sources = sources.union(*(each.twins for each in sources))
    is_kept = bool(sources & {given.columns[0].storage, *storages_in(steady)})
    return is_kept or any(row is each for each in steady)


def write_item(b: Builder, given: List | HeapList, position: Operand, value: Value) -> None:
    if isinstance(given, HeapList):
        heap_lists.write_item(b, given, position, value)
        return
    form = _stored_form(b, value := _as_item(b, value))
    blank = given.form is _NO_ITEM_YET
    if not (wider := form if blank else _joined_form(b, given.form, form)):
        _refuse_items(b, given.sites, [*([] if blank else [read_item(b, given, ZERO)]), value])
    if wider != given.form or blank:
        whole = given.whole
        _learn(b, given.sites, form=replace(whole, types=wider.types) if whole else wider)
    loops = b.levels[max(given.depth, 0) :]
    if wider.row and _may_be_repeated(given, value, [x for level in loops for x in level.steady]):
        note_repeated_rows(given)
    if not wider.row:
        numbers = coded if isinstance(coded := _coded(b, value), tuple) else (coded,)
        for column, each in zip(given.columns, numbers, strict=True):
            scalar = memory.item(b, each, ()) if isinstance(each, Array) else each  # it has no axes
            memory.put(b, column, (position,), number(b, scalar))
    elif isinstance(value, Items):
        if b.site and value.sites and has_a_name(b, value):
            _learn(b, value.sites)  # so that it has memory, of which the row is a twin
        for inner, each in enumerate(value):
            write_item(b, _inner_list(b, given, position), Const(inner, INT), each)
    else:
        assert isinstance(value, List | Array)  # as it has rows
        source = value.columns[0] if isinstance(value, List) else value
        memory.copy_into(b, row(b, given.columns[0], position), source)
        if isinstance(source, View):
            for storage in (source.storage, *source.storage.twins):
                memory.pair_up(storage, given.columns[0].storage)


def before_change(b: Builder, given: List | Items, moves_items: bool = True) -> List:
    if not isinstance(given, List) or given.columns[0].storage.read_only:
        _learn(b, given.sites)
    if any(site not in b.lessons.lists for site in given.sites):
        _learn(b, given.sites, form=None)
    if moves_items and given.form.row:
        b.move_to_heap(given.sites)
        raise Refusal("a list's rows cannot be replaced.", "Use a 2-D NumPy array.")
    # A new row leaves alone the arrays that earlier rows were copied from.
    for view in given.memory[len(given.columns) if given.form.row else 0 :]:
        memory.note_change(b, view.storage)
    return given


def changeable(b: Builder, given: List | Items | HeapList) -> List | HeapList:
    """For a change to its items alone."""
    if not isinstance(given, HeapList):
        return before_change(b, given)
    refuse_if_constant(b, given)
    return given


def _most_appends(b: Builder, given: List) -> int | None:
    """How often this place can be reached while the list lives."""
    levels = b.levels[max(given.depth, 0) :]
    if given.depth < 0 or any(level.trips is None for level in levels):
        return None
    counts = [b.known(level.trips) for level in levels if level.trips]
    return math.prod(max(count.integer, 0) for count in counts if count) if all(counts) else None


def resize(b: Builder, given: List | Items, change: int) -> tuple[List, Operand]:
    """Gives the list, which now has memory, and its length before."""
    given = before_change(b, given, moves_items=change < 0)
    if given.whole or (given.counter and given.counter.shared and b.in_element):
        b.move_to_heap(given.sites)
        raise Refusal("this list cannot change its length here.")
    growth, most = _growth(b, given.sites), _most_appends(b, given) if change > 0 else 0
    if most is None:
        b.move_to_heap(given.sites)
    if not given.counter or growth.get(b.site, -1) not in (most, None):
        growth[b.site] = None if b.site in growth else most
        _learn(b, given.sites, growth=tuple(growth.items()))
    before, room = length(b, given), given.columns[0].shape[0]
    after = b.op(ops.ADD, before, Const(change, INT))
    if change > 0:
        text = memory.TOO_LONG + ". In a chain, keep only the latest steps" * b.is_chain
        b.insist(b.test(ops.LESS_EQUAL, after, Const(bound(room), INT)), text, after)
    else:
        text = "IndexError: pop from an empty list"
        b.insist(b.test(ops.LESS_EQUAL, ZERO, after), text, raises=kind_of(IndexError))
    set_length(b, given, after)
    return given, before


def set_length(b: Builder, given: List, count: Operand) -> None:
    assert given.counter
    memory.put(b, given.memory[-1], (ZERO,), count)


def append(b: Builder, given: List | Items | HeapList, value: Value) -> None:
    if isinstance(given, HeapList):
        return heap_lists.append(b, given, value)
    if not _stored_form(b, value):
        b.move_to_heap(given.sites)
    return write_item(b, *resize(b, given, 1), value)


def make_alike(b: Builder, first: List | Items, second: List | Items) -> tuple[List, List]:
    """Starts again, unless the two lists can be copied into the same memory."""
    sites = first.sites | second.sites
    if isinstance(first, Items) or isinstance(second, Items):
        _learn(b, sites)
    if first.form != second.form or (first.form is _NO_ITEM_YET) != (second.form is _NO_ITEM_YET):
        forms = [each.form for each in (first, second) if each.form is not _NO_ITEM_YET]
        if not (form := _joined_form(b, forms[0], forms[-1])):
            _refuse_items(b, sites, [read_item(b, each, ZERO) for each in (first, second)])
        _learn(b, sites, form=form)
    rooms = {bound(each.columns[0].shape[0]) for each in (first, second)}
    if len(rooms) > 1 or bool(first.counter) != bool(second.counter):
        _learn(b, sites, growth=tuple((_growth(b, sites) | {(): None}).items()))
    return first, second
