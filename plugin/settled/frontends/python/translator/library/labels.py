"""NumPy's arrays of strings. A function that only moves or matches items is given their codes."""

from functools import partial, reduce

from ..form import Const, Operand
from ..meaning import texts
from ..meaning.arithmetic import integer, present
from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.families import TEXT
from ..meaning.iteration import spelt_out
from ..meaning.lists import read_item
from ..meaning.memory import stored
from ..meaning.records import ITEM
from ..meaning.tabulating import MOST_COMBINATIONS, combinations, tabulated
from ..meaning.values import (
    UNBOUND,
    Array,
    HeapList,
    Library,
    List,
    Member,
    Ref,
    Text,
    Value,
    Word,
    bound,
    described,
    is_number,
    like,
    options_of,
)
from ..places import Unsupported
from ..primitives import ops
from ..reading.capsule import FAMILY
from ..scalars import INT
from .registry import Written
from .toolkit import tool, tried
from .written import labels

_FIRST = "array asarray copy concatenate repeat tile roll flip"
# With the places of the arguments that may have strings.
_MOVING: dict[str, tuple[int, ...]] = {f"numpy.{name}": (0,) for name in _FIRST.split()} | {
    f"{kind}.{name}": (1,)
    for kind in ("Generator", "RandomState")
    for name in ("choice", "permutation", "shuffle")
}
_MOVING |= {"numpy.full": (1,), "numpy.where": (1, 2), "numpy.append": (0, 1)}
_MATCHING: dict[str, tuple[int, ...]] = {"numpy.isin": (0, 1), "numpy.array_equal": (0, 1)}


def _is_labels(value: Value) -> bool:
    family = value.cls.find(FAMILY) if isinstance(value, Ref) and value.cls else None
    return family == labels.Labels.settled_family


def _has_strings(b: Builder, value: Value) -> bool:
    """Of a known set, and nothing else."""
    if isinstance(value, List):
        words = value.form.words if value.form.fields is None else ()
        return bool(words) and _has_strings(b, tuple(words[0][1]))
    if isinstance(value, HeapList):
        slot = value.pool.root.slots.get(ITEM)
        is_text = slot is not None and slot.families == {TEXT}
        return is_text and _has_strings(b, tried(b, partial(read_item, b, value, ZERO)))
    if isinstance(value, tuple):
        return bool(value) and all(_has_strings(b, each) for each in value)
    if isinstance(value, str | Word):
        return not any(isinstance(each, Member) for each in options_of(value))
    return _is_labels(value)


def _noted(b: Builder, value: Value) -> Operand:
    """All the arrays have one set of options, so a write through any name is seen by the others."""
    word = texts.known(b, value)
    is_plain = isinstance(word, str | Word) and texts.shows_as_itself(b, word)
    if isinstance(word, Text) or not is_plain or combinations(word) > MOST_COMBINATIONS:
        raise Unsupported("an array holds only plain strings of a known set.")
    b.heap.learn(b.heap, "labels", b.heap.labels | {*map(str.__str__, options_of(word))})
    return b.code_of(word)


def _coded(b: Builder, value: Value) -> tuple[Value, Operand]:
    """With the length to which NumPy would cut a string that is put among them."""
    if isinstance(value, tuple):
        codes, widths = zip(*(_coded(b, each) for each in value), strict=True)
        return like(value, codes), _widest(b, *widths)
    if texts.is_text(value):
        return _noted(b, value), texts.length(b, value)
    taking = labels.parts_of if _is_labels(value) else labels.coded_list
    found, width = spelt_out(b, b.call(Written(taking), value))
    return found, integer(b, width)


def _widest(b: Builder, *widths: Operand) -> Operand:
    return reduce(lambda x, y: b.op(ops.GREATER, x, y, type=INT), [*widths, ONE])


@tool("label_code")
def _label_code(b: Builder, value: Value, width: Value = None) -> Value:
    if not _has_strings(b, value := present(b, value)):
        raise Unsupported(f"an array of strings cannot be used with {described(value)}.")
    if width is None:
        return _coded(b, value)[0]
    code = _noted(b, value)
    lengths = [*map(len, b.heap.labels)]
    for size in range(max(min(lengths), 1), bound(texts.length(b, value))):
        cut = _noted(b, tabulated(b, lambda x, n: x[:n], value, Const(size, INT)))
        code = b.op(ops.SELECT, b.test(ops.EQUAL, integer(b, width), Const(size, INT)), cut, code)
    return code


@tool("labelled")
def _labelled(b: Builder, codes: Value, width: Value) -> Value:
    if is_number(codes):
        return texts.word_of(integer(b, codes), b.heap.labels)
    return (
        b.call(Written(labels.made), stored(b, codes), width) if isinstance(codes, Array) else codes
    )


def of_strings(b: Builder, name: str, given: tuple[Value, ...], named: dict[str, Value]) -> Value:
    """What the function gives, or UNBOUND if the call is not about strings."""
    places = _MOVING.get(name) or _MATCHING.get(name, ())
    if not (places and b.has_heap and all(at < len(given) for at in places)):
        return UNBOUND
    if not all(_has_strings(b, given[at]) for at in places):
        return UNBOUND
    is_one = name.endswith(".choice") and (*given[2:3], named.get("size"))[0] is None
    is_bare = texts.is_text(given[places[0]]) and name not in ("numpy.full", "numpy.where")
    has_type = "dtype" in named or (name.endswith(("array", "full")) and given[places[0] + 1 :])
    if ((is_one or name.endswith(".shuffle")) and not _is_labels(given[1])) or is_bare or has_type:
        return UNBOUND
    coded = {at: _coded(b, given[at]) for at in places}
    arguments = (coded[at][0] if at in coded else each for at, each in enumerate(given))
    found = b.call(Library(name), *arguments, **named)
    if name in _MATCHING:
        return found
    return _labelled(b, found, _widest(b, *(width for _, width in coded.values())))
