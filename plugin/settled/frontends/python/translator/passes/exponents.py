"""Finds calls of exp whose arguments the parameters bound, as in exp(drift + spread * normal).

Where they bound all of them well short of overflow, a loop runs with an exp that has no test.
"""

from collections.abc import Mapping
from functools import partial, reduce

from ..form import Assign, Block, Const, Operand, Statement, Var, assignments_in, constant, each_of
from ..primitives import ops
from ..primitives.intervals import ANY, Range
from ..primitives.operation import Operation
from ..scalars import BOOL

_TAME_BELOW = 86  # as in math::exp
_ON_SIZES = {ops.ADD: ops.ADD, ops.SUBTRACT: ops.ADD, ops.MULTIPLY: ops.MULTIPLY}


def mark_tame_exponents(
    lifted: Block, body: Block, ranges: Mapping[Statement, list[Range]]
) -> None:
    """They become TAME_EXP, whose second argument is the lifted condition for all of them."""
    fixed = assignments_in(lifted)
    assignments = assignments_in(body)
    sources = {each.target: each for each in each_of(Assign, body)}

    def made(operation: Operation, *args: Operand) -> Var:
        is_test = operation in (ops.LESS, ops.BIT_AND)
        lifted.append(Assign(args, target := Var(BOOL if is_test else args[0].type), operation))
        return target

    def size(x: Operand, known: Range, depth: int = 0) -> Operand | None:
        """Rounding keeps the order of numbers, so the same operations on bounds give a bound."""
        if known != ANY:
            return constant(max(-known[0], known[1]), x.type)
        if isinstance(x, Const) or x in fixed:
            return made(ops.ABSOLUTE, x)
        source = sources.get(x)
        if not source or source not in ranges or assignments[x] > 1 or depth > 6:
            return None
        if not (operation := _ON_SIZES.get(source.operation)):
            return None
        a, b = (size(*pair, depth + 1) for pair in zip(source.args, ranges[source], strict=True))
        return made(operation, a, b) if a and b else None

    tests = {}
    for call in each_of(Assign, body):
        is_float32_exp = call.operation is ops.EXP and call.args[0].type.dtype == "float32"
        if is_float32_exp and call in ranges and (most := size(call.args[0], ranges[call][0])):
            tests[call] = made(ops.LESS, most, constant(_TAME_BELOW, call.args[0].type))
    if tests:
        condition = reduce(partial(made, ops.BIT_AND), tests.values())
        for call in tests:
            call.operation, call.args = ops.TAME_EXP, (call.args[0], condition)


def tame_condition(block: Block) -> Operand | None:
    calls = each_of(Assign, block)
    return next((each.args[1] for each in calls if each.operation is ops.TAME_EXP), None)
