"""Python's built-in functions."""

from functools import partial, reduce

from settled.translator.form import Const, Operand
from settled.translator.library.functions import rounded_to
from settled.translator.library.registry import Written, enter, handles
from settled.translator.library.written import sequences
from settled.translator.operations import constant
from settled.translator.places import Refusal
from settled.translator.scalars import BOOL, INT
from settled.translator.typing import arithmetic, iteration, lists
from settled.translator.typing.arithmetic import alike, cast, converted, integer, number, present
from settled.translator.typing.arrays import elementwise
from settled.translator.typing.builder import ONE, ZERO, Builder
from settled.translator.typing.expressions import lasting
from settled.translator.typing.indexing import key_of, range_length
from settled.translator.typing.iteration import counted, gathered, is_spelt_out, spelt_out
from settled.translator.typing.operators import binary
from settled.translator.typing.values import Counted, Record, Stream, Value

builtin = partial(handles, home="builtins")

enter("len", iteration.length_of, "builtins")


@builtin("int")
def _int(b: Builder, x: Value = ZERO, /) -> Operand:
    return converted(b, number(b, x), INT)


@builtin("float")
def _float(b: Builder, x: Value = ZERO, /) -> Operand:
    if isinstance(x, str) and x.lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return constant(float(x), b.real)
    return cast(b, number(b, x), b.real)


@builtin("bool")
def _bool(b: Builder, x: Value = ZERO, /) -> Operand:
    return cast(b, iteration.truth_of(b, x), BOOL)


@builtin("abs")
def _abs(b: Builder, x: Value, /) -> Value:
    return elementwise(b, arithmetic.absolute, x)


@builtin("round")
def _round(b: Builder, number: Value, ndigits: Value = None) -> Operand:
    x = arithmetic.number(b, number)
    if ndigits is not None:
        return rounded_to(b, x, ndigits, "round_decimal" if x.type.python else "round_scaled")
    return converted(b, b.op("rint", x) if x.type.is_float else x, INT)


@builtin("divmod")
def _divmod(b: Builder, x: Value, y: Value, /) -> Value:
    return binary(b, "floor_divide", x, y), binary(b, "remainder", x, y)


@builtin("pow")
def _pow(b: Builder, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return binary(b, "power", base, exp)
    x, power, modulus = (integer(b, each) for each in (base, exp, mod))
    b.check(b.test("not_equal", modulus, ZERO), "ValueError: pow() with a modulus of zero")
    text = "ValueError: pow() with the exponent {}; modular inverses are not supported"
    b.check(b.test("less_equal", ZERO, power), text, power)
    return b.op("modular_power", x, power, modulus)


def _extreme(
    how: str, b: Builder, first: Value, /, *others: Value, key: Value = None, default: Value = None
) -> Value:
    if others and key is None:
        numbers = [number(b, each) for each in (first, *others)]
        return reduce(lambda x, y: b.op(how, *alike(b, x, y)), numbers)
    items = (first, *others) if others else first
    found = b.call(Written(sequences.extreme), items, key, b.number(how == "greater"), default)
    return present(b, found)


enter("min", partial(_extreme, "lesser"), "builtins")
enter("max", partial(_extreme, "greater"), "builtins")


@builtin("range")
def _range(b: Builder, first: Value, stop: Value = None, step: Value = ONE, /) -> Counted:
    start, end = (ZERO, first) if stop is None else (first, stop)
    start, end, step = (integer(b, each) for each in (start, end, step))
    b.insist(b.test("not_equal", step, ZERO), "ValueError: the step of a range is zero")
    if start is not ZERO:
        b.check(b.test("subtract_fits", end, start), "OverflowError: the range is too long")
    count = range_length(b, start, end, step)
    return Counted(lambda: count, lambda i: b.op("add", start, b.op("multiply", i, step)), False)


@builtin("enumerate")
def _enumerate(b: Builder, iterable: Value, start: Value = ZERO) -> Value:
    first = integer(b, start)
    if is_spelt_out(b, iterable):
        numbered = enumerate(spelt_out(b, iterable))
        return tuple((b.op("add", first, Const(i, INT)), item) for i, item in numbered)
    items = counted(b, iterable)
    return Counted(items.count, lambda i: (b.op("add", first, i), items.item(i)), held=(items,))


@builtin("zip")
def _zip(b: Builder, first: Value, /, *others: Value, strict: Value = None) -> Value:
    given, exact = (first, *others), isinstance(strict, Const) and strict.value
    if any(isinstance(each, Stream) for each in given):
        raise Refusal("`zip` cannot take a generator expression. Use a list comprehension.")
    if any(
        is_spelt_out(b, x) and not (isinstance(x, tuple) and lists.common_form(b, x)) for x in given
    ):
        columns = [spelt_out(b, each) for each in given]
        b.insist(
            b.number(not exact or len({*map(len, columns)}) == 1), "ValueError: the lengths differ"
        )
        return tuple(zip(*columns, strict=False))
    parts = [counted(b, each) for each in given]
    for part in parts[1:] if exact else ():
        b.insist(b.test("equal", part.count(), parts[0].count()), "ValueError: the lengths differ")

    def count() -> Operand:
        return reduce(lambda x, y: b.op("lesser", x, y, type=INT), (part.count() for part in parts))

    return Counted(count, lambda i: tuple(part.item(i) for part in parts), held=tuple(parts))


@builtin("reversed")
def _reversed(b: Builder, sequence: Value, /) -> Value:
    if is_spelt_out(b, sequence):
        return tuple(spelt_out(b, sequence))[::-1]
    items = counted(b, sequence)
    last = b.op("subtract", count := items.count(), ONE)
    return Counted(lambda: count, lambda i: items.item(b.op("subtract", last, i)), held=(items,))


@builtin("list")
def _list(b: Builder, iterable: Value = (), /) -> Value:
    return gathered(b, iterable)


@builtin("tuple")
def _tuple(b: Builder, iterable: Value = (), /) -> Value:
    return tuple(spelt_out(b, iterable))


@builtin("dict")
def _dict(b: Builder, pairs: Value = (), /, **entries: Value) -> Record:
    if isinstance(pairs, Record):
        first = pairs.entries
    else:
        first = {key_of(b, k): v for k, v in (spelt_out(b, x, 2) for x in spelt_out(b, pairs))}
    return Record({k: lasting(b, v) for k, v in (first | entries).items()}, frozenset([object()]))
