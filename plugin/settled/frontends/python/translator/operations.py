"""The operations of the typed form. python/arithmetic.hpp has each under the same name."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from settled.frontends.python.translator.form import Const
from settled.frontends.python.translator.scalars import Type

_LARGEST_EXPONENT = 4096  # of a constant that is worked out in full

COMPARISONS: dict[str, Callable[..., Any]] = {
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
}

# These round as IEEE 754 says, so the host can work them out for constants with the kernel's bits.
_EXACT: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "copy": lambda x: x,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
    "negative": operator.neg,
    "absolute": abs,
    "lesser": min,
    "greater": max,
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "invert": operator.inv,
    "logical_not": operator.not_,
    "shift_left": lambda a, b: a << max(b, 0),
    "shift_right": lambda a, b: a >> max(b, 0),
    "integer_power": lambda a, b: a ** max(b, 0),
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
}

# Worth working out on both sides of a choice, to spare a branch.
CHEAP = {*_EXACT, "select", "cast"} - {
    "divide",
    "floor_divide",
    "remainder",
    "integer_power",
    "sqrt",
}


def constant(value: Any, type: Type) -> Const:
    """Rounded or wrapped as the kernel would hold it. A Python integer keeps all its digits."""
    if type.is_float:
        with np.errstate(all="ignore"):
            return Const(float(np.dtype(type.dtype).type(value)), type)
    if type.is_bool:
        return Const(bool(value), type)
    low, high = type.limits
    return Const(int(value) if type.python else (int(value) - low) % (high - low + 1) + low, type)


def folded(operation: str, args: list[Const], type: Type) -> Const | None:
    values = [np.dtype(a.type.dtype).type(a.value) if a.type.is_float else a.value for a in args]
    if operation == "cast":
        finite = type.is_float or type.is_bool or abs(values[0]) < float("inf")
        return constant(values[0] if finite else 0, type)
    if operation == "integer_power" and not type.python:
        return constant(pow(values[0], max(values[1], 0), 2**64), type)
    if operation.startswith(("integer_power", "shift_left")) and values[1] > _LARGEST_EXPONENT:
        return None
    if operation.endswith("_fits"):
        low, high = args[0].type.limits
        exact = _EXACT[operation.removesuffix("_fits")](*values)
        return Const(args[0].type.python or low <= exact <= high, type)
    if operation not in _EXACT:
        return None
    with np.errstate(all="ignore"):
        return constant(_EXACT[operation](*values), type)
