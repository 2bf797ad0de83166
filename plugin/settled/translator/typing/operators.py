"""Python's operators on any values."""

import ast
from collections.abc import Callable
from functools import partial, reduce

from settled.translator.form import Const, Operand
from settled.translator.places import Refusal
from settled.translator.scalars import BOOL, INT
from settled.translator.typing import arithmetic, arrays, lists
from settled.translator.typing.arithmetic import integer, present
from settled.translator.typing.builder import FALSE, TRUE, ZERO, Builder
from settled.translator.typing.complexes import complex_binary, write_parts
from settled.translator.typing.indexing import key_of
from settled.translator.typing.iteration import counted, each, gathered
from settled.translator.typing.memory import stored
from settled.translator.typing.values import (
    Complex,
    Counted,
    Items,
    Lazy,
    Library,
    List,
    Maybe,
    Record,
    Set,
    Value,
    View,
    Word,
    described,
    is_number,
)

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
_ORDERS: dict[type[ast.cmpop], str] = {
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
UNARY: dict[type[ast.unaryop], Callable[[Builder, Operand], Operand]] = {
    ast.USub: arithmetic.negative,
    ast.UAdd: arithmetic.positive,
    ast.Invert: arithmetic.inverted,
}


def _is_array(value: Value) -> bool:
    return isinstance(value, View | Lazy)


def _is_sequence(value: Value) -> bool:
    return isinstance(value, tuple | List)


def _repeated(b: Builder, items: Value, times: Value) -> Value:
    count = integer(b, times)
    if isinstance(items, List):
        items = lists.list_of(b, [lists.read_item(b, items, ZERO)]) if _has_one(b, items) else None
    if items is None or any(_is_array(x) or isinstance(x, Items | List) for x in items):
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
    x, y = present(b, x), present(b, y)
    if isinstance(x, Complex) or isinstance(y, Complex):
        return complex_binary(b, how, x, y)
    if how == "matmul":
        return b.call(Library("numpy.matmul"), x, y)
    if how == "add" and isinstance(x, str) and isinstance(y, str):
        return x + y
    if how == "bit_or" and isinstance(x, Record) and isinstance(y, Record):
        return Record(x.entries | y.entries, frozenset([object()]))
    if how == "add" and _is_sequence(x) and _is_sequence(y):
        return _joined(b, x, y)
    if not (_is_array(x) or _is_array(y)):
        for items, other in ((x, y), (y, x)):
            if _is_sequence(items) and how == "multiply" and is_number(other):
                return _repeated(b, items, other)
            if _is_sequence(items) and not (is_number(other) and not other.type.python):
                raise Refusal("lists and tuples have no such arithmetic. Use np.array(...).")
        bools = all(is_number(each) and each.type.is_bool for each in (x, y))
        if how == "add" and bools and not (x.type.python and y.type.python):
            raise Refusal("NumPy adds two bools as `or`. Write `|`, or int(a) + int(b).")
    return arrays.elementwise(b, lambda b, x, y: arithmetic.arithmetic(b, how, x, y), x, y)


def in_place(b: Builder, how: str, x: Value, y: Value) -> Value:
    """x += y. An array or a list is changed, and is itself the result."""
    x = present(b, x)
    if isinstance(x, Items | List) and how == "add" and not _is_array(y):
        each(b, gathered(b, y) if y is x else y, partial(lists.append, b, x))
        return x
    if isinstance(x, Items | List | Record) and not _is_array(y):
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


def _is_none(value: Value, b: Builder) -> Operand:
    return (
        b.test("logical_not", value.present)
        if isinstance(value, Maybe)
        else b.number(value is None)
    )


def equal(b: Builder, x: Value, y: Value) -> Value:
    if x is None or y is None:
        return _is_none(y if x is None else x, b)
    if isinstance(x, Maybe) or isinstance(y, Maybe):
        maybe, other = (x, y) if isinstance(x, Maybe) else (y, x)
        alike = b.both(maybe.present, arithmetic.number(b, equal(b, maybe.value, other)))
        return b.either(alike, b.both(_is_none(x, b), _is_none(y, b)))
    if isinstance(x, str | Word) or isinstance(y, str | Word):
        codes = [b.word(w) if isinstance(w, str) else getattr(w, "code", None) for w in (x, y)]
        return b.test("equal", *filter(None, codes)) if all(codes) else FALSE
    if isinstance(x, tuple) and isinstance(y, tuple):
        if len(x) != len(y) or isinstance(x, Items) != isinstance(y, Items):
            return FALSE
        return reduce(b.both, [TRUE, *map(partial(_same_item, b), x, y)])
    return _ordered(b, "equal", x, y)


def _same_item(b: Builder, x: Value, y: Value) -> Operand:
    return arithmetic.cast(b, arithmetic.number(b, equal(b, x, y)), BOOL)


def _ordered(b: Builder, how: str, x: Value, y: Value) -> Value:
    if any(map(_is_sequence, (x, y))) and not any(map(_is_array, (x, y))):
        raise Refusal("lists cannot be compared so. Use arrays, with np.array_equal or .all().")
    return arrays.elementwise(b, lambda b, x, y: arithmetic.compare(b, how, x, y), x, y)


def _contains(b: Builder, whole: Value, part: Value) -> Value:
    if isinstance(whole, Record):
        return b.number(key_of(b, part) in whole.entries)
    if isinstance(whole, str) and isinstance(part, str):
        return b.number(part in whole)
    if isinstance(whole, Word) and isinstance(part, str):
        return _contains(b, tuple(each for each in sorted(whole.options) if part in each), whole)
    if isinstance(whole, Set):
        return _contains(b, whole.members, part)
    if isinstance(whole, tuple):
        return reduce(b.either, [FALSE, *(_same_item(b, part, x) for x in whole)])
    return b.call(Library("list.contains"), whole, part)


def comparison(b: Builder, how: ast.cmpop, x: Value, y: Value) -> Value:
    match how:
        case ast.Eq():
            return equal(b, x, y)
        case ast.NotEq():
            return arrays.elementwise(b, lambda b, x: b.op("logical_not", x), equal(b, x, y))
        case ast.Is() | ast.IsNot() if x is None or y is None:
            found = equal(b, x, y)
        case ast.Is() | ast.IsNot():
            raise Refusal("`is` works only with None. Use `==`.")
        case ast.In() | ast.NotIn():
            found = _contains(b, y, x)
        case _:
            return _ordered(b, _ORDERS[type(how)], x, y)
    return b.test("logical_not", found) if isinstance(how, ast.IsNot | ast.NotIn) else found
