"""Looping over a value, and gathering what a loop gives."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from ..form import Const, Operand
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from . import lists, memory, texts
from .arithmetic import integer, number, present, truth
from .builder import FALSE, TRUE, ZERO, Builder, Level, ListLesson
from .cases import for_each_form, has_forms
from .control import branch, count_up
from .objects import call_own, own_method
from .sharing import in_order
from .values import (
    UNBOUND,
    Array,
    Complex,
    Counted,
    Generator,
    HeapList,
    Items,
    Key,
    Lazy,
    Library,
    List,
    Listed,
    Maybe,
    Member,
    Method,
    Namespace,
    OneShot,
    Record,
    Ref,
    Set,
    Stream,
    TeamRange,
    Text,
    Unread,
    Value,
    View,
    Word,
    as_listed,
    class_of,
    described,
    is_dataclass_object,
    is_instance,
    is_number,
    refuse_as_sequence,
)

_MOST_UNROLLED = 8  # of a tuple that a loop could index instead


class Zipped(tuple[tuple[Value, ...], ...]):
    """A loop may change an item of a list or an array before it comes to that row."""

    sources: list[Value]

    def as_it_is_now(self, b: Builder, place: int) -> tuple[Value, ...]:
        def now(source: Value, item: Value) -> Value:
            if isinstance(source, List | HeapList) and place:
                text = "RuntimeError: the list has shrunk during a loop over it"
                b.insist(b.test(ops.LESS, Const(place, INT), lists.length(b, source)), text)
            in_memory = isinstance(source, List | HeapList | View)
            return counted(b, source).item(Const(place, INT)) if in_memory and place else item

        return tuple(map(now, self.sources, self[place]))


def key_value(b: Builder, key: Key) -> Value:
    if isinstance(key, tuple):
        return tuple(key_value(b, each) for each in key)
    return b.number(key) if isinstance(key, int | float) else key


def refuse_order() -> NoReturn:
    raise Refusal(
        "this may depend on a set's order, which would not be Python's.", "Use sorted(...)."
    )


def is_unordered(value: Value) -> bool:
    if isinstance(value, Maybe):
        return is_unordered(value.value)
    cls = class_of(value)
    return isinstance(value, Set) or bool(
        cls and cls.is_container and cls.find("_members") is not UNBOUND
    )


def members_of(b: Builder, value: Value) -> Value:
    """Of what is unordered."""
    value = present(b, value)
    return value.members if isinstance(value, Set) else b.call(Method(value, "_members"))


def iterated(b: Builder, value: Value) -> Value:
    """What an object's class gives to loop over."""
    if not is_instance(value := present(b, value)):
        return value
    if is_unordered(value):
        refuse_order()
    if own_method(value, "iter"):
        if not is_instance(items := call_own(b, "iter", value)):
            return items
        if own_method(items, "next"):
            return b.call(Library("toolkit.advanced"), items)
    elif own_method(value, "getitem"):
        return b.call(Library("toolkit.indexed"), value)
    raise Refusal(f"{described(value)} cannot be looped over.")


def counted(b: Builder, value: Value) -> Counted:
    refuse_as_sequence(value := iterated(b, value))
    match value:
        case Counted():
            return value
        case tuple():
            return counted(b, lists.as_table(b, value))
        case List() | HeapList():
            at = partial(lists.read_item, b, value)
            return Counted(lambda: lists.length(b, value), at, once=False, held=(value,))
        case View() | Lazy() if value.shape:
            array = value if b.in_library and len(value.shape) == 1 else memory.stored(b, value)

            def part(i: Operand) -> Value:
                if isinstance(array, Lazy) or not array.shape[1:]:
                    return memory.item(b, array, (i,))
                row = lists.row(b, array, i)
                return as_listed(row) if isinstance(array, Listed) else row

            return Counted(lambda: array.shape[0], part, once=False, held=(array,))
        case _ if texts.is_text(value):
            size = texts.length(b, text := texts.known(b, value))
            return Counted(lambda: size, partial(texts.letter, b, text), once=False, held=(text,))
        case OneShot():
            return counted(b, value.simplified())
        case Stream():
            with b.setting(site=(*b.site, "its items")):
                return counted(b, gathered(b, value))
        case Set():
            refuse_order()
        case TeamRange():
            raise Refusal("rng.parallel(n) must stand directly in `for i in rng.parallel(n):`.")
    raise Refusal(f"{described(value)} cannot be looped over.")


def is_spelt_out(b: Builder, value: Value) -> bool:
    """Whether a loop over it is written out, item by item."""
    if isinstance(value, tuple):
        return len(value) <= _MOST_UNROLLED or not lists.common_form(b, value)
    return isinstance(value, Record | str)


@for_each_form
def each(b: Builder, value: Value, body: Callable[[Value], None]) -> None:
    if isinstance(value := iterated(b, value), Stream):
        value.feed(body)
    elif is_spelt_out(b, value):
        items = spelt_out(b, value)
        key = b.new_scope(), "what the loop runs over"
        with b.setting(levels=[*b.levels, Level(Const(len(items), INT))]):
            for place, each_item in enumerate(items, 1):
                b.variables[key] = tuple(items[place:])  # they may be this one by other names
                body(value.as_it_is_now(b, place - 1) if isinstance(value, Zipped) else each_item)
        b.variables.pop(key, None)
    else:
        sequence = counted(b, value)
        count_up(b, sequence.count, lambda i: body(sequence.item(i)), sequence)


def spelt_out(b: Builder, value: Value, wanted: int | None = None) -> list[Value]:
    """The items, whose number must be known before the run unless it is given."""
    if has_forms(value) and has_forms(value := _as_tuple(b, value, wanted)):
        raise Refusal("the number of these items must be known before the run.")
    refuse_as_sequence(value := iterated(b, value))
    match value:
        case tuple() | str():
            items: list[Value] = list(value)
        case Record():
            items = [key_value(b, key) for key in in_order(b, value)]
        case OneShot():
            return spelt_out(b, value.simplified(), wanted)
        case Stream(varies=False):
            items = value.spell_out()
        case _:
            sequence = counted(b, value)
            count = b.known(sequence.count())
            if count is None and wanted is not None:
                found = sequence.count()
                text = f"ValueError: {{}} values cannot be unpacked into {wanted}"
                b.insist(b.test(ops.EQUAL, found, count := Const(wanted, INT)), text, found)
            if count is None or count.value > b.most_spelt_out:
                raise Refusal("the number of these items must be small, and known before the run.")
            items = [sequence.item(Const(i, INT)) for i in range(count.integer)]
    if wanted is not None and len(items) != wanted:
        raise Refusal(f"{len(items)} values cannot be unpacked into {wanted}.")
    return items


@for_each_form
def _as_tuple(b: Builder, value: Value, wanted: int | None) -> Value:
    return tuple(spelt_out(b, value, wanted))


@for_each_form
def gathered(b: Builder, value: Value) -> Items | List | HeapList:
    """A new list of the items."""
    value = iterated(b, value)
    if is_spelt_out(b, value) or isinstance(value, tuple):
        return lists.list_of(b, spelt_out(b, value))
    site = b.site
    if isinstance(value, Stream):
        value = value.simplified()
        value = value.simplified() if isinstance(value, Stream) else value  # one that had a name
        if isinstance(value, tuple):
            return gathered(b, value)
    items = value if isinstance(value, Stream) else counted(b, value)
    if isinstance(items, Stream) or not (count := b.known(items.count())):
        made = lists.list_of(b, [])

        def append(new: Value) -> None:
            with b.setting(site=(*site, "append")):
                lists.append(b, made, new)

        b.variables[growing := (b.new_scope(), "the new list")] = made  # an item may yet be changed
        each(b, items, append)
        del b.variables[growing]
        return made
    if count.value <= _MOST_UNROLLED // 2:
        return lists.list_of(b, [memory.stored(b, x) for x in spelt_out(b, items)])
    b.lessons.lists.setdefault(site, ListLesson())
    whole = lists.empty_list(b, None, count.integer)
    count_up(b, lambda: count, lambda i: lists.write_item(b, whole, i, items.item(i)), whole)
    return whole


def lasting(b: Builder, value: Value) -> Value:
    """In a form that can have a name: in memory, and not used up by a loop."""
    if b.in_library or isinstance(value, OneShot):
        return value
    if isinstance(value, Stream) or (isinstance(value, Counted) and value.once):
        raise Refusal("an iterator must be used where it is made.", "Wrap it in list(...).")
    return memory.stored(b, value)


@for_each_form
def length_of(b: Builder, value: Value) -> Operand:
    if own_method(value := present(b, value), "len"):
        return integer(b, call_own(b, "len", value))
    refuse_as_sequence(value)
    match value:
        case tuple() | str():
            return Const(len(value), INT)
        case Record():
            return Const(len(value.entries), INT)
        case View() | Lazy() if value.shape:
            return value.shape[0]
        case Word() | Text() | Unread():
            return texts.length(b, value)
        case Set():
            return length_of(b, value.members)
        case List() | HeapList():
            return lists.length(b, value)
        case Counted() if not value.once:
            return value.count()
    raise Refusal(f"{described(value)} has no length.")


@for_each_form
def truth_of(b: Builder, value: Value) -> Operand:
    if is_number(value):
        return truth(b, value)
    if isinstance(value, Maybe) and (
        isinstance(value.value, Ref) or own_method(value.value, "bool")
    ):
        return number(b, branch(b, value.present, lambda: truth_of(b, value.value), lambda: FALSE))
    if own_method(value, "bool"):
        return truth_of(b, call_own(b, "bool", value))
    if isinstance(value, HeapList | Text | Unread) or own_method(value, "len"):
        return b.test(ops.LESS, ZERO, length_of(b, value))
    if is_dataclass_object(value) or isinstance(value, Member) or is_instance(value):
        return TRUE
    if (isinstance(value, Namespace) and value.has_truth) or (
        isinstance(value, Method)
        and not (isinstance(value.owner, Generator) or class_of(value.owner))
    ):
        raise Refusal(f"settled cannot tell whether {described(value)} is true.")
    if isinstance(value, Maybe):
        return b.both(value.present, truth_of(b, value.value))
    if isinstance(value, Word):
        return b.test(ops.NOT_EQUAL, value.code, b.code_of(""))
    if isinstance(value, Complex):
        return b.either(truth_of(b, value.real), truth_of(b, value.imag))
    if isinstance(value, Array):
        raise Refusal("an array is neither true nor false.")
    if isinstance(value, tuple | str | Record | List | Counted | Set):
        return b.test(ops.LESS, ZERO, length_of(b, value))
    return b.number(value is not None)
