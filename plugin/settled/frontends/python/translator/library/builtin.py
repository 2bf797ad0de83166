"""Python's built-in functions."""

import ast
from contextlib import suppress
from functools import partial, reduce

from ..form import Operand
from ..meaning import arithmetic, iteration
from ..meaning.arithmetic import alike, cast, converted, integer, number, present
from ..meaning.builder import ZERO, Builder
from ..meaning.complexes import paired
from ..meaning.iteration import gathered, spelt_out
from ..meaning.operators import binary, unary
from ..meaning.texts import is_text
from ..meaning.values import Library, Maybe, Stream, Value, behaviour_of, is_instance, is_number
from ..places import Refusal
from ..primitives import ops
from ..primitives.operation import Operation
from ..scalars import BOOL, INT
from .clocks import CLOCK
from .functions import rounded_to
from .heap_tools import container
from .registry import Written, builtin, enter, handles
from .strings import parsed
from .written import sequences

enter("len", iteration.length_of, "builtins")
enter("abs", partial(unary, "abs"), "builtins")


@builtin("int")
def _int(b: Builder, x: Value = ZERO, /, base: Value = None) -> Operand:
    if is_text(x := present(b, x)) or base is not None:
        return number(b, parsed(b, int, x, *([] if base is None else [base])))
    return converted(b, number(b, x), INT)


@builtin("float")
def _float(b: Builder, x: Value = ZERO, /) -> Operand:
    if is_text(x := present(b, x)):
        return number(b, parsed(b, float, x))
    return cast(b, number(b, x), b.real)


@builtin("complex")
def _complex(b: Builder, real: Value = ZERO, imag: Value = ZERO) -> Value:
    return paired(b, _float(b, real), _float(b, imag))


@builtin("bool")
def _bool(b: Builder, x: Value = ZERO, /) -> Operand:
    return cast(b, iteration.truth_of(b, x), BOOL)


@builtin("round")
def _round(b: Builder, number: Value, ndigits: Value = None) -> Value:
    if behaviour_of(number) == CLOCK and is_number(ndigits):
        return number
    x = arithmetic.number(b, number)
    if ndigits is not None:
        return rounded_to(b, x, ndigits, ops.ROUND_DECIMAL if x.type.python else ops.ROUND_SCALED)
    return converted(b, b.op(ops.RINT, x) if x.type.is_float else x, INT)


@builtin("divmod")
@handles("divmod")
def _divmod(b: Builder, x: Value, y: Value, /) -> Value:
    if behaviour_of(x) or behaviour_of(y):
        raise Refusal("`divmod` takes numbers and arrays.")
    return binary(b, ast.FloorDiv, x, y), binary(b, ast.Mod, x, y)


@builtin("pow")
def _pow(b: Builder, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return binary(b, ast.Pow, base, exp)
    x, power, modulus = (integer(b, each) for each in (base, exp, mod))
    b.check(b.test(ops.NOT_EQUAL, modulus, ZERO), "ValueError: pow() with a modulus of zero")
    text = "ValueError: pow() with the exponent {}; modular inverses are not supported"
    b.check(b.test(ops.LESS_EQUAL, ZERO, power), text, power)
    return b.op(ops.MODULAR_POWER, x, power, modulus)


def _extreme(
    how: Operation,
    b: Builder,
    first: Value,
    /,
    *others: Value,
    key: Value = None,
    default: Value = ...,
) -> Value:
    if others and key is None and is_number(first.value if isinstance(first, Maybe) else first):
        numbers = [number(b, each) for each in (first, *others)]
        return reduce(lambda x, y: b.op(how, *alike(b, x, y)), numbers)
    items, defaults = (first, *others) if others else first, () if default is ... else (default,)
    found = b.call(Written(sequences.extreme), items, key, b.number(how is ops.GREATER), defaults)
    return found if default is None else present(b, found)


enter("min", partial(_extreme, ops.LESSER), "builtins")
enter("max", partial(_extreme, ops.GREATER), "builtins")


@builtin("list")
def _list(b: Builder, iterable: Value = (), /) -> Value:
    if iteration.is_unordered(iterable) and not b.in_library:
        return b.call(Library("toolkit.jumble"), iterable)
    return gathered(b, iterable)


@builtin("tuple")
def _tuple(b: Builder, iterable: Value = (), /) -> Value:
    if isinstance(iterable, Stream) and not iterable.varies:
        start, variables = len(b.block), dict(b.variables)
        with suppress(Refusal):
            return tuple(spelt_out(b, iterable))
        b.variables = variables
        del b.block[start:]
    if not b.has_heap or iteration.is_spelt_out(b, iterable) or isinstance(iterable, tuple):
        return tuple(spelt_out(b, iterable))
    items = (
        gathered(b, iterable) if isinstance(iterable, Stream) or is_instance(iterable) else iterable
    )
    if isinstance(items, tuple) or b.known(iteration.counted(b, items).count()):
        return tuple(spelt_out(b, items))
    return b.call(container(b, "LongTuple"), items)
