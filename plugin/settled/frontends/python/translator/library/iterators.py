"""What a loop can run over, from the built-in functions and from itertools."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from ..form import Const, Operand
from ..meaning import lists, memory
from ..meaning.arithmetic import integer
from ..meaning.builder import FALSE, ONE, TRUE, ZERO, Builder, Ended
from ..meaning.control import branch, count_up, when
from ..meaning.indexing import range_length
from ..meaning.iteration import (
    Zipped,
    counted,
    each,
    gathered,
    is_spelt_out,
    length_of,
    spelt_out,
    truth_of,
)
from ..meaning.joins import Join
from ..meaning.objects import call_own, own_method
from ..meaning.one_shot import one_shot, taken
from ..meaning.values import (
    Counted,
    HeapList,
    Library,
    List,
    Stream,
    Text,
    Unread,
    Value,
    Word,
)
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from .arguments import fixed, flag
from .registry import builtin, handles

Body = Callable[[Value], None]

_LENGTHS_DIFFER = "ValueError: the lengths differ"


@builtin("range")
def _range(b: Builder, first: Value, stop: Value = None, step: Value = ONE, /) -> Counted:
    start, end = (ZERO, first) if stop is None else (first, stop)
    start, end, step = (integer(b, each) for each in (start, end, step))
    b.insist(b.test(ops.NOT_EQUAL, step, ZERO), "ValueError: the step of a range is zero")
    if start is not ZERO:
        b.check(b.test(ops.SUBTRACT.fits, end, start), "OverflowError: the range is too long")
    if step is not ONE:
        b.check(b.test(ops.SUBTRACT.fits, start, end), "OverflowError: the range is too long")
    count = range_length(b, start, end, step)

    def item(i: Operand) -> Operand:
        return b.op(ops.ADD, start, b.op(ops.MULTIPLY, i, step))

    return Counted(lambda: count, item, once=False, ends=(start, end, step))


def _stream(
    feed: Callable[[Body], None], spell_out: Callable[[], list[Value]], *held: Value
) -> Stream:
    stream: Stream = Stream(feed, spell_out, lambda: stream, held=held)
    return stream


def _numbered(b: Builder, items: Stream, first: Operand) -> Stream:
    """An item is made only when the loop asks for it, as it may draw."""

    def feed(body: Body) -> None:
        memory.put(b, counter := memory.allocate(b, INT, ()), (), first)

        def visit(item: Value) -> None:
            number = memory.load(b, counter.storage, counter.offset)
            memory.put(b, counter, (), b.op(ops.ADD, number, ONE))
            body((number, item))

        items.feed(visit)

    return _stream(
        feed, lambda: spelt_out(b, _enumerated(b, tuple(items.spell_out()), first)), items
    )


@builtin("enumerate")
def _enumerate(b: Builder, iterable: Value, start: Value = ZERO) -> Value:
    return one_shot(b, _enumerated(b, taken(b, iterable), integer(b, start)))


def _enumerated(b: Builder, iterable: Value, first: Operand) -> Value:
    if isinstance(iterable, Stream):
        return _numbered(b, iterable, first)
    if is_spelt_out(b, iterable):
        numbered = enumerate(spelt_out(b, iterable))
        return tuple((b.op(ops.ADD, first, Const(i, INT)), item) for i, item in numbered)
    items = counted(b, iterable)
    return Counted(items.count, lambda i: (b.op(ops.ADD, first, i), items.item(i)), held=(items,))


@builtin("zip")
def _zip(b: Builder, first: Value, /, *others: Value, strict: Value = FALSE) -> Value:
    given = [taken(b, each) for each in (first, *others)]
    return one_shot(b, _zipped(b, given, flag(b, strict, "strict")))


def _beside(b: Builder, generator: Stream, given: list[Value]) -> Stream:
    """As in CPython, the generator is asked for an item only if those before it have one."""
    at = next(place for place, each in enumerate(given) if each is generator)
    before, after = ([counted(b, x) for x in part] for part in (given[:at], given[at + 1 :]))

    def feed(body: Body) -> None:
        def require(parts: list[Counted], position: Operand) -> None:
            for part in parts:
                branch(b, b.test(ops.LESS, position, part.count()), lambda: None, done.leave)

        def visit(numbered: Value) -> None:
            place, item = spelt_out(b, numbered)
            require([*before, *after], position := integer(b, place))
            body((*(x.item(position) for x in before), item, *(x.item(position) for x in after)))
            require(before, b.op(ops.ADD, position, ONE))

        with Join(b) as done:
            b.variables[b.new_scope(), "what the loop runs over"] = (*before, *after)
            with suppress(Ended):
                require(before, ZERO)
                _numbered(b, generator, ZERO).feed(visit)
                done.arrive()
            done.close()

    made: Stream = replace(
        _stream(feed, lambda: spelt_out(b, gathered(b, made)), generator, *before, *after),
        varies=True,
    )
    return made


@handles("columns", "toolkit")
def _columns(b: Builder, rows: Value) -> Value:
    """`zip(*rows)`."""
    if isinstance(rows, Stream):
        rows = gathered(b, rows)
    can_grow = isinstance(rows, List) and rows.counter
    if not (can_grow or (isinstance(rows, HeapList) and not b.known(length_of(b, rows)))):
        return b.call(Library("builtins.zip"), *spelt_out(b, rows))
    b.insist(truth_of(b, rows), "ValueError: there are no rows to take columns of")
    items, found = counted(b, rows), []

    def cell(place: int, row: Operand) -> Value:
        return spelt_out(b, items.item(row))[place]

    for place in range(len(spelt_out(b, items.item(ZERO)))):
        with b.setting(site=(*b.site, place)):
            found.append(
                b.call(Library("builtins.tuple"), replace(items, item=partial(cell, place)))
            )
    return one_shot(b, tuple(found))


def _zipped(b: Builder, given: list[Value], exact: bool) -> Value:
    if generators := [each for each in given if isinstance(each, Stream)]:
        if exact or len(generators) > 1:
            raise Refusal("`zip` takes one generator, and no `strict` with it.", "Use a list.")
        return _beside(b, generators[0], given)
    if any(isinstance(x, Word | Text | Unread | HeapList) for x in given):
        given = [counted(b, x) if isinstance(x, str) else x for x in given]
    mixed = [
        x
        for x in given
        if is_spelt_out(b, x) and not (isinstance(x, tuple) and lists.common_form(b, x))
    ]
    lengths = (lists.length(b, x) for x in given if isinstance(x, List | HeapList))
    if mixed and (not all(x and isinstance(x, tuple) for x in mixed) or all(map(b.known, lengths))):
        columns = [spelt_out(b, each) for each in given]
        b.insist(b.number(not exact or len({*map(len, columns)}) == 1), _LENGTHS_DIFFER)
        (rows := Zipped(zip(*columns, strict=False))).sources = given
        return rows
    parts = [counted(b, each) for each in given]
    for part in parts[1:] if exact else ():
        b.insist(b.test(ops.EQUAL, part.count(), parts[0].count()), _LENGTHS_DIFFER)

    def count() -> Operand:
        return reduce(partial(b.op, ops.LESSER, type=INT), (part.count() for part in parts))

    return Counted(count, lambda i: tuple(part.item(i) for part in parts), held=tuple(parts))


@builtin("reversed")
def _reversed(b: Builder, sequence: Value, /) -> Value:
    if isinstance(sequence, Stream) and not b.in_library:
        raise Refusal("an iterator cannot be reversed.", "Wrap it in list(...).")
    if own_method(sequence, "reversed"):
        return call_own(b, "reversed", sequence)
    return one_shot(b, _backwards(b, sequence))


def _backwards(b: Builder, sequence: Value) -> Value:
    if is_spelt_out(b, sequence):
        return tuple(spelt_out(b, sequence))[::-1]
    items = counted(b, sequence)
    last = b.op(ops.SUBTRACT, count := items.count(), ONE)
    can_shrink = any(isinstance(each, List | HeapList) for each in items.held)

    def item(i: Operand) -> Value:
        place = b.op(ops.SUBTRACT, last, i)
        if can_shrink and not isinstance(now := items.count(), Const):
            text = "RuntimeError: the list has shrunk during a loop over it backwards"
            b.insist(b.test(ops.LESS, place, now), text)
        return items.item(place)

    return Counted(lambda: count, item, held=(items,))


def _pool(b: Builder, iterable: Value) -> Value:
    """itertools reads its arguments first, so what a loop does to them has no effect on it."""
    is_range = isinstance(iterable, Counted) and not iterable.once
    return iterable if is_range else gathered(b, memory.stored(b, iterable))


@handles("product", "itertools")
def _product(b: Builder, /, *iterables: Value, repeat: Value = ONE) -> Stream:
    pools = [_pool(b, x) for x in iterables] * fixed(b, integer(b, repeat), "repeat").integer

    def feed(body: Body, chosen: tuple[Value, ...] = ()) -> None:
        if len(chosen) == len(pools):
            return body(chosen)
        return each(b, pools[len(chosen)], lambda item: feed(body, (*chosen, item)))

    return _stream(feed, lambda: list(itertools.product(*(spelt_out(b, x) for x in pools))), *pools)


@handles("combinations", "itertools")
def _combinations(b: Builder, iterable: Value, r: Value) -> Stream:
    pool, size = _pool(b, iterable), fixed(b, integer(b, r), "r").integer
    if size < 0:
        raise Refusal("`r` cannot be negative.")

    def feed(body: Body) -> None:
        items = counted(b, pool)

        def choose(chosen: tuple[Value, ...], first: Operand) -> None:
            def step(i: Operand) -> None:
                at = b.op(ops.ADD, first, i)
                choose((*chosen, items.item(at)), b.op(ops.ADD, at, ONE))

            if len(chosen) == size:
                return body(chosen)
            left = b.op(ops.SUBTRACT, items.count(), first)
            return count_up(b, lambda: left, step, items)

        choose((), ZERO)

    return _stream(feed, lambda: list(itertools.combinations(spelt_out(b, pool), size)), pool)


@handles("permutations", "itertools")
def _permutations(b: Builder, iterable: Value, r: Value = None) -> Stream:
    pool = _pool(b, iterable)
    size = fixed(b, length_of(b, pool) if r is None else integer(b, r), "r").integer
    if size < 0:
        raise Refusal("`r` cannot be negative.")

    def feed(body: Body) -> None:
        items = counted(b, pool)

        def choose(*places: Operand) -> None:
            def step(at: Operand) -> None:
                is_new = reduce(b.both, [TRUE, *(b.test(ops.NOT_EQUAL, at, x) for x in places)])
                when(b, is_new, lambda: choose(*places, at))

            if len(places) == size:
                return body(tuple(map(items.item, places)))
            return count_up(b, items.count, step, items)

        choose()

    return _stream(feed, lambda: list(itertools.permutations(spelt_out(b, pool), size)), pool)
