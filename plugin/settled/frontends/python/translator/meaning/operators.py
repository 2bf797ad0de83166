"""Python's arithmetic operators on any values."""

import ast
from collections.abc import Callable
from functools import partial

from settled.frontends.python.translator.form import Const, Operand
from settled.frontends.python.translator.meaning import arithmetic, arrays, lists
from settled.frontends.python.translator.meaning.arithmetic import integer, present
from settled.frontends.python.translator.meaning.builder import ZERO, Builder
from settled.frontends.python.translator.meaning.complexes import complex_binary, write_parts
from settled.frontends.python.translator.meaning.iteration import counted, each, gathered
from settled.frontends.python.translator.meaning.memory import stored
from settled.frontends.python.translator.meaning.objects import (
    call_either,
    call_own,
    own_method,
    special_name,
)
from settled.frontends.python.translator.meaning.values import (
    Complex,
    Counted,
    Items,
    Lazy,
    Library,
    List,
    Listed,
    Record,
    Value,
    View,
    described,
    is_number,
    refuse_as_sequence,
)
from settled.frontends.python.translator.places import Refusal
from settled.frontends.python.translator.scalars import INT

ARITHMETIC: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
    ast.BitAnd: "bit_and",
    ast.BitOr: "bit_or",
    ast.BitXor: "bit_xor",
    ast.MatMult: "matmul",
}
_UNARY: dict[type[ast.unaryop], tuple[str, Callable[[Builder, Operand], Operand]]] = {
    ast.USub: ("neg", arithmetic.negative),
    ast.UAdd: ("pos", arithmetic.positive),
    ast.Invert: ("invert", arithmetic.inverted),
}
_NO_ARITHMETIC = "lists, tuples and ranges have no such arithmetic. Use np.array(...)."


def is_array(value: Value) -> bool:
    return isinstance(value, View | Lazy)


def is_sequence(value: Value) -> bool:
    return isinstance(value, tuple | List)


def refuse_listed(b: Builder, x: Value, y: Value) -> None:
    """For an operator that means one thing for lists, and another for arrays."""
    arrays_too = any(is_array(each) and not isinstance(each, Listed) for each in (x, y))
    if any(isinstance(each, Listed) for each in (x, y)) and not (arrays_too or b.in_library):
        raise Refusal(
            "this parameter is a list or a tuple, for which this operator does not work item by "
            "item. Write np.array(...) around it for NumPy's meaning, or list(...) for Python's."
        )


def _repeated(b: Builder, items: Value, times: Value) -> Value:
    count = integer(b, times)
    if isinstance(items, List):
        items = lists.list_of(b, [lists.read_item(b, items, ZERO)]) if _has_one(b, items) else None
    if items is None or any(is_array(x) or isinstance(x, Items | List) for x in items):
        raise Refusal("only a literal of numbers can be repeated. Use a comprehension, or np.tile.")
    if not isinstance(items, Items):
        if not (fixed := b.known(count)):
            raise Refusal("a tuple's length must be known before the run. Use a list.")
        return tuple(items) * fixed.value
    size = Const(len(items), INT)
    total = b.op("multiply", b.op("greater", ZERO, count, type=INT), size)
    table = None if len(items) == 1 else counted(b, items)

    def at(i: Operand) -> Value:
        return table.item(b.op("remainder", i, size)) if table else items[0]

    return gathered(b, Counted(lambda: total, at))


def _has_one(b: Builder, items: List) -> bool:
    return not items.counter and arrays.is_one(lists.length(b, items))


def _joined(b: Builder, x: Value, y: Value) -> Value:
    kinds = {isinstance(each, Items | List) for each in (x, y)}
    if len(kinds) > 1:
        raise Refusal("a list and a tuple cannot be added. Make both lists.")
    if isinstance(x, tuple) and isinstance(y, tuple):
        return lists.list_of(b, [*x, *y]) if kinds.pop() else (*x, *y)
    return b.call(Library("list.joined"), x, y)


def binary(b: Builder, how: str, x: Value, y: Value) -> Value:
    x, y, name = present(b, x), present(b, y), special_name(how)
    if own_method(x, name) or own_method(y, f"r{name}"):
        return call_either(b, name, f"r{name}", x, y)
    for one, other in ((x, y), (y, x)):
        refuse_as_sequence(one)
        repeats = how == "multiply" and is_number(other) and not other.type.is_float
        if repeats or (how == "add" and not is_number(one) and not is_number(other)):
            refuse_listed(b, x, y)
    if isinstance(x, Complex) or isinstance(y, Complex):
        return complex_binary(b, how, x, y)
    if how == "matmul":
        return b.call(Library("numpy.matmul"), x, y)
    if how == "add" and isinstance(x, str) and isinstance(y, str):
        return x + y
    if how == "bit_or" and isinstance(x, Record) and isinstance(y, Record):
        if x.counts and y.counts:
            raise Refusal("a Counter's `|` is not supported. Combine the two outside the model.")
        return Record(x.entries | y.entries, frozenset([object()]))
    if how == "add" and is_sequence(x) and is_sequence(y):
        return _joined(b, x, y)
    if not (is_array(x) or is_array(y)):
        for items, other in ((x, y), (y, x)):
            if is_sequence(items) and how == "multiply" and is_number(other):
                return _repeated(b, items, other)
            with_numpy = is_number(other) and not other.type.python
            if (is_sequence(items) or isinstance(items, Counted)) and not with_numpy:
                raise Refusal(_NO_ARITHMETIC)
        bools = all(is_number(each) and each.type.is_bool for each in (x, y))
        if how == "add" and bools and not (x.type.python and y.type.python):
            raise Refusal("NumPy adds two bools as `or`. Write `|`, or int(a) + int(b).")
    return arrays.elementwise(b, lambda b, x, y: arithmetic.arithmetic(b, how, x, y), x, y)


def in_place(b: Builder, how: str, x: Value, y: Value) -> Value:
    """x += y. An array or a list is changed, and is itself the result."""
    if own_method(x := present(b, x), name := f"i{special_name(how)}"):
        return call_own(b, name, x, y)
    if isinstance(x, Items | List) and how == "add" and not is_array(y):
        each(b, gathered(b, y) if y is x else y, partial(lists.append, b, x))
        return x
    if isinstance(x, Items | List | Record) and not is_array(y):
        raise Refusal(f"this operator cannot change {described(x)}. Write `x = x op y`.")
    result = binary(b, how, x, y)
    if isinstance(x, Complex) and isinstance(x.real, View):
        write_parts(b, x, result, partial(arrays.assign_all, b))
        return x
    if not isinstance(x, View):
        return stored(b, result)
    if isinstance(result, Complex):
        raise Refusal("NumPy will not put complex results into a real array. Write `x = x op y`.")
    if "bif".index(result.type.kind.replace("u", "i")) > "bif".index(x.type.kind.replace("u", "i")):
        raise Refusal(
            f"NumPy will not put {result.type.dtype} results into an array of {x.type.dtype}. "
            "Make the array with that dtype."
        )
    arrays.assign_all(b, x, result)
    return x


def unary(b: Builder, how: ast.unaryop, x: Value) -> Value:
    name, of_number = _UNARY[type(how)]
    if own_method(x := present(b, x), name):
        return call_own(b, name, x)
    if is_sequence(x) or isinstance(x, Counted):
        raise Refusal(_NO_ARITHMETIC)
    if isinstance(x, Complex) and name == "neg":
        return binary(b, "multiply", x, b.number(-1))
    return arrays.elementwise(b, of_number, x)


def absolute(b: Builder, x: Value, /) -> Value:
    if own_method(x := present(b, x), "abs"):
        return call_own(b, "abs", x)
    if is_sequence(x) or isinstance(x, Counted):
        raise Refusal(_NO_ARITHMETIC)
    return arrays.elementwise(b, arithmetic.absolute, x)
