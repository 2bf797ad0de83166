"""Python's binary operators, and what they do to numbers and arrays."""

import ast
from typing import NamedTuple

from ..primitives import ops
from ..primitives.operation import Operation
from .arithmetic import arithmetic
from .arrays import elementwise
from .builder import Builder
from .values import Library, Value

How = type[ast.operator]


class Operator(NamedTuple):
    method: str  # its special one, without the underscores
    ufunc: str
    operation: Operation | None = None  # if it works item by item


OPERATORS: dict[How, Operator] = {
    ast.Add: Operator("add", "add", ops.ADD),
    ast.Sub: Operator("sub", "subtract", ops.SUBTRACT),
    ast.Mult: Operator("mul", "multiply", ops.MULTIPLY),
    ast.Div: Operator("truediv", "divide", ops.DIVIDE),
    ast.FloorDiv: Operator("floordiv", "floor_divide", ops.FLOOR_DIVIDE),
    ast.Mod: Operator("mod", "remainder", ops.REMAINDER),
    ast.Pow: Operator("pow", "power", ops.POWER),
    ast.LShift: Operator("lshift", "left_shift", ops.SHIFT_LEFT),
    ast.RShift: Operator("rshift", "right_shift", ops.SHIFT_RIGHT),
    ast.BitAnd: Operator("and", "bitwise_and", ops.BIT_AND),
    ast.BitOr: Operator("or", "bitwise_or", ops.BIT_OR),
    ast.BitXor: Operator("xor", "bitwise_xor", ops.BIT_XOR),
    ast.MatMult: Operator("matmul", "matmul"),
}


def on_numbers(b: Builder, how: How, x: Value, y: Value) -> Value:
    _, ufunc, operation = OPERATORS[how]
    if not operation:
        return b.call(Library(f"numpy.{ufunc}"), x, y)
    return elementwise(b, lambda b, x, y: arithmetic(b, operation, x, y), x, y)
