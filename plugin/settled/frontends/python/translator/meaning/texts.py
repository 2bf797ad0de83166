"""Strings that only the run knows.

A Word is one of a known set, so what follows from it is looked up. Any other string is Unread, and
takes no room, until the walk meets something that examines it. It is then built on the heap, as a
Text: the codes that its letters have as Words, and after them the room that is left, as -1 - room.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TypeGuard

import numpy as np

from ..form import Const, Operand, Region, constant
from ..places import Refusal, Unsupported
from ..primitives import ops
from ..reading.capsule import OBJECTS
from ..scalars import INT, Type
from . import memory
from .builder import ANY_LENGTH, FALSE, MINUS_ONE, ONE, ZERO, Builder, Ended, Restart
from .values import (
    Member,
    Site,
    Text,
    TextMember,
    Unread,
    Value,
    View,
    Word,
    membership_of,
    options_of,
)

Known = str | Word | Text


def is_text(value: Value) -> TypeGuard[Known | Unread]:
    return isinstance(value, Known | Unread)


def unread_sites(*given: Value) -> frozenset[Site]:
    return frozenset().union(*(each.sites for each in given if isinstance(each, Unread)))


def examine(b: Builder, *given: Value) -> None:
    """The walk starts again if the content of one of these has not been worked out."""
    if sites := unread_sites(*given):
        if not (new := sites - b.heap.examined):
            raise Unsupported("this string's text is not known.")
        b.heap.examined |= new
        raise Restart


def known(b: Builder, value: Value) -> Known:
    examine(b, value)
    if not isinstance(value, Known):
        raise Refusal("this must be a string.")
    return value


def from_table(b: Builder, table: Sequence[float], place: Operand, type: Type = INT) -> Operand:
    if len({*map(repr, table)}) == 1:
        return constant(table[0], type)
    return memory.load(b, memory.constant_array(np.array(table, object), type).storage, place)


def looked_up(b: Builder, word: str | Word, function: Callable[[str], int]) -> Operand:
    """Any code is safe, as a Word that may be None is moved whether it is there or not."""
    found = {code_in(b, each): function(each) for each in sorted(options_of(word))}
    first, last = min(found), max(found)
    table = [found.get(code, found[first]) for code in range(first, last + 1)]
    place = b.op(ops.SUBTRACT, b.code_of(word), Const(first, INT), type=INT)
    place = b.op(ops.LESSER, b.op(ops.GREATER, ZERO, place), Const(last - first, INT))
    return place if table == [*range(len(table))] else from_table(b, table, place)


def code_in(b: Builder, text: str) -> int:
    return b.words.setdefault(text, len(b.words))


def word_of(code: Operand, options: Iterable[str]) -> str | Word:
    return Word(code, distinct) if len(distinct := frozenset(options)) > 1 else min(distinct)


def letters_of(text: Known) -> frozenset[str]:
    if isinstance(text, Text):
        return text.letters
    if any(isinstance(each, Member) for each in options_of(text)):
        raise Unsupported("an Enum's member is not a string.")
    return frozenset("".join(options_of(text)))


def held_letters(text: Known) -> frozenset[str]:
    """Of a string that is to share a variable with a Text."""
    if not isinstance(text, Text) and any(isinstance(x, TextMember) for x in options_of(text)):
        raise Unsupported("this is an Enum's member on one path, and a new string on another.")
    return letters_of(text)


def shows_as_itself(b: Builder, word: str | Word) -> bool:
    """`str` of a member of a `(str, Enum)` is not its value."""
    if doubtful := [each for each in options_of(word) if each in b.heap.shown_otherwise]:
        b.corrections.add(OBJECTS)  # only that capsule tells members from strings
    return not any(map(membership_of, doubtful))


def length(b: Builder, value: Value) -> Operand:
    if isinstance(text := known(b, value), Text):
        return b.bounded(text.length, ANY_LENGTH)
    letters_of(text)
    return b.bounded(looked_up(b, text, len), max(map(len, options_of(text))))


def region(b: Builder) -> Region:
    pool = b.heap.pool(Text)
    pool.region = pool.region or Region(INT)
    return pool.region


def spelling(b: Builder, text: Known) -> View:
    """The codes of its letters."""
    shape = (length(b, text),)
    if isinstance(text, Text):
        return View(region(b), text.start, shape, (1,))
    options = sorted(options_of(text))
    starts = dict(zip(options, accumulate(map(len, options), initial=0), strict=False))
    codes = np.array([*(code_in(b, each) for each in "".join(options)), 0])
    start = looked_up(b, text, starts.__getitem__)
    return View(memory.constant_array(codes, INT).storage, start, shape, (1,))


def letter(b: Builder, text: Known, position: Operand) -> str | Word:
    """The position is in range."""
    if not (letters := letters_of(text)):
        b.insist(FALSE, "IndexError: the string is empty")
        raise Ended
    if isinstance(position, Const) and not isinstance(text, Text):
        letters = frozenset(x[position.integer :][:1] for x in options_of(text)) - {""} or letters
    codes = spelling(b, text)
    return word_of(memory.load(b, codes.storage, memory.offset_of(b, codes, (position,))), letters)


def write_letters(b: Builder, codes: View, start: Operand, room: Operand) -> None:
    """`room` is left after them."""
    to = View(region(b), start, codes.shape, (1,))
    memory.fill(b, to, lambda index: memory.item(b, codes, index))
    memory.put(b, to, codes.shape, b.op(ops.SUBTRACT, MINUS_ONE, room, type=INT))


def new_letters(b: Builder, codes: View, room: Operand = ZERO) -> Operand:
    """Gives the address of a copy."""
    if not b.has_heap:
        raise Unsupported("a team or a chain cannot examine a string that it builds.")
    words = b.op(ops.ADD, b.op(ops.ADD, codes.shape[0], room, type=INT), ONE)
    write_letters(b, codes, start := b.allocate(words, holds_addresses=False), room)
    return start


def as_text(b: Builder, value: Value) -> Text:
    if isinstance(text := known(b, value), Text):
        return text
    codes = spelling(b, text)
    return Text(new_letters(b, codes), codes.shape[0], letters_of(text))
