"""The operators and methods of strings. Each is looked up if it can be, and else left unread or
built on the heap. See meaning/texts.py.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any

from ..form import Const, Operand, Var
from ..meaning import indexing, memory, texts
from ..meaning.arithmetic import integer, number, present
from ..meaning.builder import MINUS_ONE, ONE, ZERO, Builder
from ..meaning.cases import has_forms
from ..meaning.control import branch
from ..meaning.iteration import each, gathered, is_spelt_out, spelt_out
from ..meaning.tabulating import combinations, in_python, tabulated
from ..meaning.texts import examine, is_text, known
from ..meaning.values import (
    UNBOUND,
    Items,
    Record,
    Stream,
    Text,
    Unread,
    Value,
    View,
    Word,
    described,
    parts,
)
from ..places import Refusal, Unsupported
from ..primitives import ops
from ..scalars import INT
from .registry import Written, builtin, enter
from .toolkit import tool
from .written import texts as written

HOME = "builtins.str"
_MOST_GROWTHS = 3  # of a joined Word's options, which a loop may add to without end
_LETTERS = 256
_SPARE = Const(8, INT)


def is_examined(b: Builder) -> bool:
    """Whether the content of the string that is made here matters."""
    return b.in_library or b.site in b.heap.examined


def unread(b: Builder, *given: Value) -> Unread:
    return Unread(texts.unread_sites(*parts(*given)) | {b.site})


def _example(value: Value) -> Any:
    match value:
        case Var():
            return 0.0 if value.type.is_float else 0
        case Word():
            return max(value.options, key=len)
        case Text() | Unread():
            return ""
        case slice():
            return slice(*map(_example, (value.start, value.stop, value.step)))
        case Record():
            return {key: _example(each) for key, each in value.entries.items()}
    return in_python(value, {}) if combinations(value) == 1 else NotImplemented


def _gives_text(function: Callable[..., object], given: tuple[Value, ...]) -> bool:
    with suppress(ValueError, TypeError, LookupError):
        return isinstance(function(*map(_example, given)), str)
    return False


def _applied(
    b: Builder, function: Callable[..., object], build: Callable[[], Value], *given: Value
) -> Value:
    if (found := tabulated(b, function, *given)) is not UNBOUND:
        return found
    if not (is_examined(b) or isinstance(given[0], Text)) and _gives_text(function, given):
        return unread(b, *given)
    examine(b, *parts(*given))
    return build()


def _run(b: Builder, function: Callable[..., object], *given: Value, **named: Value) -> Value:
    """A refusal here does not show that Python would fail."""
    try:
        return b.call(Written(function), *given, **named)
    except Refusal as refusal:
        raise Unsupported(refusal.reason) from None


def _appended(b: Builder, first: texts.Known, second: texts.Known) -> Text:
    """In place if nothing has been appended there yet, so a loop of `+=` takes linear time."""
    head, tail = texts.spelling(b, first), texts.spelling(b, second)
    (own,), (more,) = head.shape, tail.shape
    total = b.op(ops.ADD, own, more, type=INT)

    def moved() -> Value:
        room = b.op(ops.ADD, total, _SPARE)
        return texts.new_letters(b, head, room), room

    if isinstance(first, Text):
        after = memory.load(b, head.storage, memory.offset_of(b, head, head.shape))
        left = b.op(ops.SUBTRACT, MINUS_ONE, after, type=INT)
        found = branch(b, b.test(ops.LESS_EQUAL, more, left), lambda: (first.start, left), moved)
    else:
        found = moved()
    start, room = (number(b, x) for x in spelt_out(b, found))
    end = b.op(ops.ADD, start, own, type=INT)
    texts.write_letters(b, tail, end, b.op(ops.SUBTRACT, room, more, type=INT))
    return Text(start, total, texts.letters_of(first) | texts.letters_of(second))


@tool("concatenated")
def concatenated(b: Builder, *given: Value) -> Value:
    pieces = [present(b, x) for x in given]
    for piece in (x for x in pieces if not is_text(x)):
        raise Refusal(f"{described(piece)} cannot be joined to a string.")
    (sizes := b.heap.joined_words.setdefault(b.site, set())).add(size := combinations(*pieces))
    may_grow = b.in_library or (b.has_heap and len(sizes - {1}) > _MOST_GROWTHS)
    if size == 1 or not may_grow:
        found = tabulated(b, lambda *x: "".join(x), *pieces)
        if found is not UNBOUND:
            return found
    if not is_examined(b):
        return unread(b, *pieces)
    examine(b, *pieces)
    first, *others = [known(b, x) for x in pieces if x != ""]
    return reduce(partial(_appended, b), others, first) if others else texts.as_text(b, first)


@tool("repeated_text")
def _repeated(b: Builder, text: Value, times: Value) -> Value:
    count = integer(b, times)
    return _applied(b, operator.mul, partial(_run, b, written.repeated, text, count), text, count)


def _part(b: Builder, text: texts.Known, key: Value) -> Value:
    if not isinstance(key, slice):
        return texts.letter(b, text, indexing.position_in(b, key, texts.length(b, text)))
    codes = indexing.read(b, texts.spelling(b, text), key)
    assert isinstance(codes, View)
    is_shared = isinstance(text, Text) and codes.strides == (1,)
    start = codes.offset if is_shared else texts.new_letters(b, codes)
    return Text(start, codes.shape[0], texts.letters_of(text))


@tool("part_of_text")
def _item(b: Builder, text: Value, key: Value) -> Value:
    return _applied(b, operator.getitem, lambda: _part(b, known(b, text), key), text, key)


@tool("in_text")
def _contains(b: Builder, whole: Value, part: Value) -> Value:
    if not is_text(part := present(b, part)):
        raise Refusal(f"{described(part)} is not looked for in a string.")
    return _applied(
        b, operator.contains, partial(_run, b, written.contains, whole, part), whole, part
    )


@tool("order_of_texts")
def _order(b: Builder, first: Value, second: Value, name: str) -> Value:
    """A number that compares with zero as the first does with the second."""
    examine(b, first, second)
    if name != "eq":
        return _run(b, written.order, first, second)
    return b.test(ops.LOGICAL_NOT, number(b, _run(b, written.equal, first, second)))


def hash_of(b: Builder, value: Value) -> Operand:
    if isinstance(text := known(b, value), Text):
        return number(b, _run(b, written.hashed, text))
    return texts.looked_up(b, text, written.hashed)


def parsed(b: Builder, kind: type[int] | type[float], text: Value, *more: Value) -> Value:
    def build() -> Value:
        if kind is float or texts.letters_of(known(b, text)) & set("_+bBoOxX"):
            raise Unsupported(f"`{kind.__name__}` cannot read this string, which the run builds.")
        return _run(b, written.parsed, text, *more)

    return _applied(b, kind, build, text, *more)


@builtin("ord")
def _ord(b: Builder, text: Value, /) -> Value:
    def build() -> Value:
        is_one = b.test(ops.EQUAL, texts.length(b, text), ONE)
        b.insist(is_one, "TypeError: ord() takes one character")
        return _ord(b, texts.letter(b, known(b, text), ZERO))

    return _applied(b, ord, build, text := present(b, text))


@builtin("chr")
def _chr(b: Builder, i: Value, /) -> Value:
    if isinstance(code := integer(b, i), Const):
        return tabulated(b, chr, code)
    if not is_examined(b):
        return unread(b)
    is_low = b.test(ops.LESS, code, Const(_LETTERS, INT))
    text = f"ValueError: a kernel's chr() takes 0 to {_LETTERS - 1}, and not {{}}"
    b.insist(b.both(b.test(ops.LESS_EQUAL, ZERO, code), is_low), text, code)
    return texts.letter(b, "".join(map(chr, range(_LETTERS))), code)


def _join(b: Builder, between: Value, iterable: Value, /) -> Value:
    """Python too makes a list first."""
    items = present(b, iterable)
    if isinstance(items, Stream) or is_spelt_out(b, items):
        items = gathered(b, items)
    if isinstance(items, Items) and len(items) <= _LETTERS:
        return concatenated(b, *[x for item in items for x in (between, item)][1:])
    if combinations(between, items) == 1:
        return tabulated(b, str.join, between, items)
    found = [between]

    def take(item: Value) -> None:
        found.append(text := present(b, item))
        if not (is_text(text) or has_forms(text)):
            raise Refusal(f"{described(text)} cannot be joined to a string.")

    if is_examined(b):
        return _run(b, written.join, between, items)
    each(b, items, take)
    return unread(b, *found)


def _method(name: str, b: Builder, /, *arguments: Value, **named: Value) -> Value:
    def function(*given: object) -> object:
        keywords = dict(zip(named, given[len(arguments) :], strict=True))
        return getattr(str, name)(*given[: len(arguments)], **keywords)

    def build() -> Value:
        has_sigma = "\N{GREEK CAPITAL LETTER SIGMA}" in texts.letters_of(known(b, arguments[0]))
        if not hasattr(written, name) or (name == "lower" and has_sigma):  # it has two small forms
            raise Unsupported(f"`{name}` is not supported for what only the run knows here.")
        return _run(b, getattr(written, name), *arguments, **named)

    return _applied(b, function, build, *arguments, *named.values())


for _name in dir(str):
    if not _name.startswith(("_", "format")):
        enter(_name, _join if _name == "join" else partial(_method, _name), HOME)
