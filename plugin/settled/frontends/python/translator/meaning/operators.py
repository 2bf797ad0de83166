"""Python's arithmetic operators on any values."""

import ast
from collections.abc import Callable
from functools import partial
from typing import TypeGuard

from ..form import Const, Operand
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from . import arithmetic, arrays, lists
from .arithmetic import integer, present
from .binary import OPERATORS, How, on_numbers
from .builder import ZERO, Builder
from .cases import for_each_form
from .complexes import complex_binary, write_parts
from .dicts import new_dict, with_operators
from .iteration import counted, gathered
from .memory import stored
from .objects import call_either, call_own, own_method, try_both
from .sharing import in_order, on_heap
from .texts import is_text
from .values import (
    Array,
    Complex,
    Counted,
    HeapList,
    Items,
    Library,
    List,
    Listed,
    Record,
    Value,
    View,
    described,
    is_container,
    is_instance,
    is_number,
    numeric,
    refuse_as_sequence,
)

# By the names of their special methods.
_UNARY: dict[str, Callable[[Builder, Operand], Operand]] = {
    "neg": arithmetic.negative,
    "pos": arithmetic.positive,
    "invert": arithmetic.inverted,
    "abs": arithmetic.absolute,
}
_NO_ARITHMETIC = "lists, tuples and ranges have no such arithmetic."


def is_sequence(value: Value) -> TypeGuard[tuple[Value, ...] | List | HeapList]:
    return isinstance(value, tuple | List | HeapList)


def refuse_listed(b: Builder, x: Value, y: Value) -> None:
    """For an operator that means one thing for lists, and another for arrays."""
    arrays_too = any(isinstance(each, Array) and not isinstance(each, Listed) for each in (x, y))
    if any(isinstance(each, Listed) for each in (x, y)) and not (arrays_too or b.in_library):
        raise Refusal(
            "this parameter is a list or a tuple, and is held as an array.",
            "Write np.array(...) around it for NumPy's meaning, or list(...) for Python's.",
        )


def _repeated(b: Builder, items: tuple[Value, ...] | List | HeapList, times: Operand) -> Value:
    count = integer(b, times)
    if isinstance(items, List) and not items.counter and arrays.is_one(lists.length(b, items)):
        only = lists.read_item(b, items, ZERO)
        items = lists.list_of(b, [only])
    if not isinstance(items, tuple) or any(isinstance(x, Array | Items | List) for x in items):
        if b.has_heap and isinstance(items, Items | List | HeapList):
            return b.call(Library("list.repeated"), on_heap(b, items), count)
        raise Refusal("only a literal of numbers can be repeated.", "Use a comprehension.")
    if not isinstance(items, Items):
        if not (fixed := b.known(count)):
            raise Refusal("a tuple's length must be known before the run.", "Use a list.")
        return tuple(items) * fixed.integer
    size = Const(len(items), INT)
    total = b.op(ops.MULTIPLY, b.op(ops.GREATER, ZERO, count, type=INT), size)
    table = None if len(items) == 1 else counted(b, items)

    def at(i: Operand) -> Value:
        return table.item(b.op(ops.REMAINDER, i, size)) if table else items[0]

    return gathered(b, Counted(lambda: total, at))


def _joined(b: Builder, x: Value, y: Value) -> Value:
    kinds = {isinstance(each, Items | List | HeapList) for each in (x, y)}
    if len(kinds) > 1:
        raise Refusal("a list and a tuple cannot be added.")
    if isinstance(x, tuple) and isinstance(y, tuple):
        return lists.list_of(b, [*x, *y]) if kinds.pop() else (*x, *y)
    return b.call(Library("list.joined"), x, y)


def _no_operator(x: Value, y: Value) -> Value:
    raise Refusal(f"{described(x)} and {described(y)} have no such operator.")


@for_each_form
def binary(b: Builder, how: How, x: Value, y: Value) -> Value:
    if how is ast.Mod and is_text(x):
        return b.call(Library("toolkit.percent"), x, y)
    x, y, name = present(b, x), present(b, y), OPERATORS[how].method
    match how, x, y:
        case ast.BitOr, Record() as first, Record() as second if not (
            first.counts and second.counts
        ):
            return new_dict(b, Record(in_order(b, first) | in_order(b, second)))
    x, y = with_operators(b, x), with_operators(b, y)
    if is_instance(x) or is_instance(y):
        return try_both(b, name, f"r{name}", x, y, partial(_no_operator, x, y))
    if own_method(x, name) or own_method(y, f"r{name}"):
        return call_either(b, name, f"r{name}", x, y)
    for one, other in ((x, y), (y, x)):
        refuse_as_sequence(one)
        repeats = how is ast.Mult and is_number(other) and not other.type.is_float
        if repeats or (how is ast.Add and not is_number(one) and not is_number(other)):
            refuse_listed(b, x, y)
    if isinstance(x, Complex) or isinstance(y, Complex):
        return complex_binary(b, how, x, y)
    if how is ast.MatMult:
        return on_numbers(b, how, x, y)
    if how is ast.Add and is_text(x) and is_text(y):
        return b.call(Library("toolkit.concatenated"), x, y)
    if how is ast.Mult and (is_text(x) or is_text(y)):
        return b.call(Library("toolkit.repeated_text"), *((x, y) if is_text(x) else (y, x)))
    if how is ast.Add and is_sequence(x) and is_sequence(y):
        return _joined(b, x, y)
    if not (isinstance(x, Array) or isinstance(y, Array)):
        for items, other in ((x, y), (y, x)):
            if is_sequence(items) and how is ast.Mult and is_number(other):
                return _repeated(b, items, other)
            with_numpy = is_number(other) and not other.type.python
            if (is_sequence(items) or isinstance(items, Counted)) and not with_numpy:
                raise Refusal(_NO_ARITHMETIC)
        bools = [each.type for each in (x, y) if is_number(each) and each.type.is_bool]
        if how is ast.Add and len(bools) == 2 and not all(each.python for each in bools):
            b.needs_its_type("bools are added as `or`")
            raise Refusal("NumPy adds two bools as `or`.", "Write `|`.")
    return on_numbers(b, how, x, y)


@for_each_form
def in_place(b: Builder, how: How, x: Value, y: Value) -> Value:
    """x += y. An array or a list is changed, and is itself the result."""
    if is_container(x := with_operators(b, present(b, x))):
        y = present(b, y) if isinstance(y, Record) else with_operators(b, present(b, y))
    if own_method(x, name := f"i{OPERATORS[how].method}"):
        return call_own(b, name, x, y)
    if isinstance(x, Items | List | HeapList) and how is ast.Add and not isinstance(y, Array):
        b.call(Library("list.extend"), x, y)
        return x
    if isinstance(x, Items | List | HeapList | Record) and not isinstance(y, Array):
        raise Refusal(f"this operator cannot change {described(x)}.")
    result = binary(b, how, x, y)
    if isinstance(x, Complex) and isinstance(x.real, View):
        write_parts(b, x, result, partial(arrays.assign_all, b))
        return x
    if not isinstance(x, View):
        return stored(b, result)
    if isinstance(result, Complex):
        raise Refusal("NumPy will not put complex results into a real array.")
    if (result := numeric(result)).type.rank > x.type.rank:
        raise Refusal(
            f"NumPy will not put {result.type.dtype} results into an array of {x.type.dtype}."
        )
    arrays.assign_all(b, x, result)
    return x


def unary(name: str, b: Builder, x: Value, /) -> Value:
    return _unary(b, x, name)


@for_each_form
def _unary(b: Builder, x: Value, name: str) -> Value:
    if own_method(x := present(b, x), name):
        return call_own(b, name, x)
    if is_sequence(x) or isinstance(x, Counted):
        raise Refusal(_NO_ARITHMETIC)
    if isinstance(x, Complex) and name == "neg":
        return binary(b, ast.Mult, x, b.number(-1))
    return arrays.elementwise(b, _UNARY[name], x)
