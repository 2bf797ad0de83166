"""Python's comparisons of any values."""

import ast
from collections.abc import Callable
from functools import partial, reduce

from ..form import Operand
from ..places import Refusal
from ..primitives import ops
from ..reading.capsule import OWN_CLASSES
from ..scalars import BOOL
from . import arithmetic, arrays, enums, texts
from .arithmetic import number, present
from .builder import FALSE, TRUE, ZERO, Builder
from .cases import by_forms, fail_if_reached, for_each_form
from .control import branch
from .dicts import constant_key, is_mapping, with_operators
from .families import family_of
from .heap_lists import may_be_a_deque
from .identity import is_same
from .iteration import truth_of
from .objects import call_either, call_own, own_method, try_both
from .operators import is_sequence, refuse_listed
from .picking import has_places, place_of
from .sharing import on_heap
from .values import (
    UNBOUND,
    Array,
    Class,
    Counted,
    Enumeration,
    HeapList,
    Items,
    Library,
    List,
    Maybe,
    Member,
    Method,
    Named,
    Namespace,
    Record,
    Ref,
    Routine,
    Set,
    SetLike,
    Text,
    TupleClass,
    Unread,
    Value,
    Word,
    behaviour_of,
    described,
    is_dataclass_object,
    is_instance,
    is_number,
    options_of,
    parts,
    refuse_as_sequence,
)

# By the names of their special methods.
_NAMES: dict[type[ast.cmpop], str] = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
_OPERATIONS = {"lt": ops.LESS, "le": ops.LESS_EQUAL, "eq": ops.EQUAL}
_REFLECTED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}


def _compare(b: Builder, name: str, x: Operand, y: Operand) -> Operand:
    if name not in _OPERATIONS:
        name, x, y = _REFLECTED[name], y, x
    return arithmetic.compare(b, _OPERATIONS[name], x, y)


def _is_none(b: Builder, value: Value) -> Operand:
    if isinstance(value, Method):
        truth_of(b, value)  # which refuses an attribute that is not known
    if isinstance(value, Maybe):
        return b.test(ops.LOGICAL_NOT, value.present)
    return b.number(value is None)


def _has_own(value: Value, name: str) -> bool:
    """A function, and not a comparison that `dataclass` has written."""
    return not isinstance(own_method(value, name), tuple | None)


def _is_overridden(name: str, x: Value, y: Value) -> bool:
    if _has_own(x, name) or not _has_own(y, _REFLECTED[name]):
        return _has_own(x, name)
    if not isinstance(x, Named):
        return True
    if behaviour_of(x) != behaviour_of(y):
        raise Refusal("these objects' classes compare differently.")
    return is_dataclass_object(x) and own_method(x, name) is None


def _of_dataclasses(b: Builder, name: str, x: Value, y: Value) -> Value:
    alike, names = behaviour_of(x) == behaviour_of(y), own_method(x, name)
    if not alike and name == "eq" and not (isinstance(x, Array) or isinstance(y, Array)):
        if isinstance(x, tuple) and isinstance(y, tuple):
            b.corrections.add(OWN_CLASSES)
        if not any(isinstance(each, Namespace) for each in (x, y)):
            return FALSE
    if not (alike and isinstance(names, tuple) and isinstance(x, Named) and isinstance(y, Named)):
        raise Refusal("this dataclass does not define this comparison.")
    if names != x.fields:
        b.corrections.add(OWN_CLASSES)
    return _compared(b, name, *(tuple(z[z.fields.index(n)] for n in names) for z in (x, y)))


def _of_instances(b: Builder, name: str, x: Value, y: Value) -> Value:
    def by_default() -> Value:
        if name == "ne":
            return b.test(ops.LOGICAL_NOT, truth_of(b, equal(b, x, y)))
        if name == "eq" and is_mapping(x) and is_mapping(y):
            return b.call(Library("toolkit.equal_dicts"), x, y)
        if name == "eq":
            return is_same(b, x, y)
        raise Refusal(f"{described(x)} and {described(y)} have no such comparison.")

    return try_both(b, name, _REFLECTED[name], x, y, by_default)


@for_each_form
def _compared(b: Builder, name: str, x: Value, y: Value) -> Value:
    if name not in ("eq", "ne"):
        x, y = present(b, x), present(b, y)
    if isinstance(maybe := x if isinstance(x, Maybe) else y, Maybe):
        return _of_maybe(b, name, maybe, x, y)
    if any(isinstance(each, Set | SetLike) or getattr(each, "counts", False) for each in (x, y)):
        x, y = with_operators(b, x), with_operators(b, y)
    if is_instance(x) or is_instance(y) or (is_mapping(x) and is_mapping(y)):
        return _of_instances(b, name, x, y)
    if _is_overridden(name, x, y):
        return call_either(b, name, _REFLECTED[name], x, y)
    if name == "ne":
        # A NamedTuple inherits the `!=` of tuples, whatever its `==` does.
        plain = (
            tuple(z) if isinstance(z, Named) and not is_dataclass_object(z) else z for z in (x, y)
        )
        return arrays.elementwise(b, lambda b, z: b.op(ops.LOGICAL_NOT, z), equal(b, *plain))
    if is_dataclass_object(x) or is_dataclass_object(y):
        return _of_dataclasses(b, name, x, y)
    if texts.is_text(x) and texts.is_text(y) and {type(x), type(y)} & {Text, Unread}:
        order = number(b, b.call(Library("toolkit.order_of_texts"), x, y, name))
        return _compare(b, name, order, ZERO)
    if name == "eq":
        return _equal(b, x, y)
    if isinstance(x, str | Word) and isinstance(y, str | Word):
        return _of_strings(b, name, x, y)
    if _are_lists_in_memory(x, y):
        return b.call(Library("list.compared"), x, y, name)
    is_same_kind = isinstance(x, Items) == isinstance(y, Items)
    if isinstance(x, tuple) and isinstance(y, tuple) and is_same_kind:
        return _in_turn(b, name, tuple(x), tuple(y))
    return _of_numbers(b, name, x, y)


def _are_lists_in_memory(x: Value, y: Value) -> bool:
    kinds = {type(x), type(y)}
    return kinds <= {Items, List, HeapList} and kinds != {Items}


def equal(b: Builder, x: Value, y: Value) -> Value:
    return _compared(b, "eq", x, y)


def _of_maybe(b: Builder, name: str, maybe: Maybe, x: Value, y: Value) -> Operand:
    """`maybe` is one of the two."""
    if any(isinstance(part, Ref | Text) for part in parts(x, y)):  # its address may then be any

        def of(form: Value) -> Value:
            return _compared(b, name, *(form if z is maybe else z for z in (x, y)))

        return number(b, by_forms(b, maybe, of))
    other, held = y if maybe is x else x, (z.value if isinstance(z, Maybe) else z for z in (x, y))
    if any(_has_own(z, each) for z in held for each in ("eq", "ne")):
        raise Refusal("this may be None, and has its own `==`.")
    if other is None:
        found = _is_none(b, maybe)
    else:
        alike = b.both(maybe.present, number(b, equal(b, maybe.value, other)))
        found = b.either(alike, b.both(_is_none(b, x), _is_none(b, y)))
    return found if name == "eq" else b.op(ops.LOGICAL_NOT, found)


def _equal(b: Builder, x: Value, y: Value) -> Value:
    has_text = texts.is_text(x) or texts.is_text(y)
    if has_text or x is None or y is None:
        for each in (x, y):
            if isinstance(each, Array) or (has_text and isinstance(each, Namespace | Method)):
                raise Refusal(f"{described(each)} cannot be compared with this.")
    if x is None or y is None:
        return _is_none(b, y if x is None else x)
    if has_text:
        _refuse_lookalikes(x, y)
        codes = [b.code_of(each) for each in (x, y) if isinstance(each, str | Word)]
        return b.test(ops.EQUAL, *codes) if len(codes) == 2 else FALSE
    if may_be_a_deque(b, x) != may_be_a_deque(b, y) and family_of(x) == family_of(y):
        raise Refusal("a deque never equals a list.")
    if isinstance(x, tuple) and isinstance(y, tuple):
        if len(x) != len(y) or isinstance(x, Items) != isinstance(y, Items):
            return FALSE
        for first, second in zip(x, y, strict=True):
            _doubt_nans(b, first, second)
        if any(isinstance(part, Ref) for part in parts(x, y)):
            return _in_turn(b, "eq", tuple(x), tuple(y))
        return reduce(b.both, [TRUE, *map(partial(same_item, b), x, y)])
    if _are_lists_in_memory(x, y):
        return b.call(Library("list.compared"), x, y, "eq")
    if any(isinstance(each, Class | TupleClass | Routine | Library) for each in (x, y)):
        return is_same(b, x, y)
    refuse_listed(b, x, y)
    is_plain = (is_sequence(each) or (is_number(each) and each.type.python) for each in (x, y))
    if all(is_plain) and family_of(x) != family_of(y):
        return FALSE
    return _of_numbers(b, "eq", x, y)


def _doubt_nans(b: Builder, x: Value, y: Value) -> None:
    """As items, two NaNs are equal if they are one object. Only CPython can tell."""
    if is_number(x) and is_number(y) and x.type.is_float and y.type.is_float:
        both = b.both(b.test(ops.ISNAN, x), b.test(ops.ISNAN, y))
        b.check_float(b.test(ops.LOGICAL_NOT, both), "ValueError: two NaNs are compared as items")


def _refuse_lookalikes(x: Value, y: Value) -> None:
    """An Enum's member is held as its text, to which it is not equal."""
    options = [each for z in (x, y) if isinstance(z, str | Word) for each in options_of(z)]
    if len({(each, isinstance(each, Member)) for each in options}) > len(set(options)):
        raise Refusal("an Enum's member never equals a string.")


@for_each_form
def same_item(b: Builder, x: Value, y: Value) -> Operand:
    """Containers take an object to be equal to itself."""
    if is_instance(x) and is_instance(y) and (_has_own(x, "eq") or _has_own(y, "eq")):
        return number(
            b, branch(b, is_same(b, x, y), lambda: TRUE, lambda: truth_of(b, equal(b, x, y)))
        )
    return arithmetic.cast(b, number(b, equal(b, x, y)), BOOL)


def _of_numbers(b: Builder, name: str, x: Value, y: Value) -> Value:
    if not is_number(x) and not is_number(y):
        refuse_listed(b, x, y)
    sequences = any(is_sequence(each) or isinstance(each, Counted) for each in (x, y))
    if sequences and not (isinstance(x, Array) or isinstance(y, Array)):
        raise Refusal("lists cannot be compared so.")
    return arrays.elementwise(b, lambda b, x, y: _compare(b, name, x, y), x, y)


def _of_strings(b: Builder, name: str, x: str | Word, y: str | Word) -> Operand:
    options = sorted(options_of(x) | options_of(y))
    if any(isinstance(each, Member) for each in options):
        b.insist(FALSE, "TypeError: an Enum's members have no order")

    ranks = {option: place for place, option in enumerate(options)}
    return _compare(b, name, *(texts.looked_up(b, z, ranks.__getitem__) for z in (x, y)))


def _in_turn(
    b: Builder, name: str, x: tuple[Value, ...], y: tuple[Value, ...], is_first: bool = True
) -> Value:
    """The first items that differ decide. Later ones need an order only if a sample meets a tie."""

    def asked(question: Callable[[], Value]) -> Operand:
        try:
            return number(b, question())
        except Refusal as refusal:
            if is_first or name == "eq":
                raise
            fail_if_reached(b, refusal)

    def decided() -> Value:
        return FALSE if name == "eq" else asked(lambda: _compared(b, name, x[0], y[0]))

    if not (x and y):
        return _compare(b, name, b.number(len(x)), b.number(len(y)))
    return branch(
        b,
        asked(lambda: same_item(b, x[0], y[0])),
        lambda: _in_turn(b, name, x[1:], y[1:], is_first=False),
        decided,
    )


def _is_plain(value: Value, name: str) -> bool:
    """A number, or a tuple of such that is ordered by its items."""
    if isinstance(value, Maybe):
        return _is_plain(value.value, name)
    if not isinstance(value, tuple):
        return is_number(value) or isinstance(value, Array)
    own = own_method(value, name)
    usual = own == value.fields if is_dataclass_object(value) else own is None
    inner = (_is_plain(each, name) and not _has_own(each, "eq") for each in value)
    return usual and all(inner)


def precedes(b: Builder, x: Value, y: Value, name: str = "lt") -> Operand:
    """x < y, as a sort or a heap asks it. With "gt" it is y > x, as `max` asks it."""
    x, y = present(b, x), present(b, y)
    if not (_is_plain(x, name) and _is_plain(y, name)):
        return truth_of(b, _compared(b, name, *((x, y) if name == "lt" else (y, x))))
    if not (isinstance(x, tuple) and isinstance(y, tuple)):
        return arithmetic.compare(b, ops.LESS, number(b, x), number(b, y))
    found: Operand = b.number(len(x) < len(y))
    for first, second in reversed(list(zip(x, y, strict=False))):  # without branches
        tied = b.test(ops.LOGICAL_NOT, precedes(b, second, first, name))
        found = b.either(precedes(b, first, second, name), b.both(tied, found))
    return found


def contains(b: Builder, whole: Value, part: Value) -> Operand:
    return _holds(b, present(b, whole), (part,))


@for_each_form
def _holds(b: Builder, whole: Value, wanted: tuple[Value]) -> Operand:
    (part,) = wanted
    if own_method(whole, "contains"):
        return truth_of(b, call_own(b, "contains", whole, part))
    refuse_as_sequence(whole)
    if isinstance(whole, Enumeration) and enums.enumeration_of(part) is None:
        raise Refusal("only a member is looked for in an Enum.")
    if isinstance(whole, Record):
        if (key := constant_key(b, part)) is not UNBOUND:
            return b.number(key in whole.entries)
        if not has_places(b, whole, part):
            return contains(b, on_heap(b, whole), part)
        return b.test(ops.LESS_EQUAL, ZERO, place_of(b, whole, part))
    if texts.is_text(whole):
        return number(b, b.call(Library("toolkit.in_text"), whole, part))
    if isinstance(whole, Set):
        return contains(b, whole.members, part)
    if isinstance(whole, tuple):
        return reduce(b.either, [FALSE, *(same_item(b, part, x) for x in whole)])
    return number(b, b.call(Library("list.contains"), whole, part))


def comparison(b: Builder, how: ast.cmpop, x: Value, y: Value) -> Value:
    match how:
        case ast.Is() | ast.IsNot() if x is None or y is None:
            found = _is_none(b, y if x is None else x)
        case ast.Is() | ast.IsNot():
            found = is_same(b, x, y)
        case ast.In() | ast.NotIn():
            found = contains(b, y, x)
        case _:
            return _compared(b, _NAMES[type(how)], x, y)
    return b.test(ops.LOGICAL_NOT, found) if isinstance(how, ast.IsNot | ast.NotIn) else found
