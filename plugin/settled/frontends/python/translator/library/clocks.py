"""Readings of the clock. A model can keep them and do arithmetic on them, for a replay to print."""

import ast

from ..meaning.arithmetic import number
from ..meaning.builder import Builder
from ..meaning.operators import binary
from ..meaning.values import Behaviour, Library, Named, Opaque, Value, behaviour_of
from .registry import enter, handles

_UNKNOWN = Opaque("a reading of the clock")
CLOCK = Behaviour(
    -3,
    is_tuple=False,
    methods={
        **{
            f"__{name}__": _UNKNOWN for name in ["bool", "eq", "ne", "lt", "le", "gt", "ge", "hash"]
        },
        **{
            f"__{name}__": Library("toolkit.of_reading")
            for name in ["add", "radd", "sub", "rsub", "mul", "rmul", "rtruediv"]
        },
        "__truediv__": Library("toolkit.reading_over"),
    },
)
_READING = Named((_UNKNOWN,), ("a reading of the clock",), CLOCK)


@handles("of_reading", "toolkit")
def _of_reading(b: Builder, reading: Value, other: Value) -> Value:
    if behaviour_of(other) != CLOCK:
        number(b, other)
    return reading


@handles("reading_over", "toolkit")
def _reading_over(b: Builder, reading: Value, divisor: Value) -> Value:
    if behaviour_of(divisor) != CLOCK:
        binary(b, ast.Div, b.number(1.0), number(b, divisor))  # for its check of a zero
    return reading


enter("time perf_counter monotonic process_time", lambda b: _READING, "time")
