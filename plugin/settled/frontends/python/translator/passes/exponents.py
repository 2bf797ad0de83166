"""Finds calls of exp whose arguments the parameters bound, as in exp(drift + spread * normal).

Where they bound all of them well short of overflow, a loop runs with an exp that has no test.
"""

from collections import Counter
from collections.abc import Mapping
from functools import partial, reduce

from settled.frontends.python.translator.form import (
    Assign,
    Block,
    Const,
    Operand,
    Statement,
    Var,
    walk,
)
from settled.frontends.python.translator.operations import constant
from settled.frontends.python.translator.passes.intervals import ANY, Range
from settled.frontends.python.translator.scalars import BOOL

_TAME_BELOW = 86  # as in math::exp


def mark_tame_exponents(
    lifted: Block, body: Block, ranges: Mapping[Statement, list[Range]]
) -> None:
    """They become `tame_exp`, whose second argument is the lifted condition for all of them."""
    fixed = {target for statement in lifted for target in statement.targets()}
    assignments = Counter(target for each in walk(body) for target in each.targets())
    sources = {each.target: each for each in walk(body) if isinstance(each, Assign)}

    def made(operation: str, *args: Operand) -> Var:
        is_test = operation in ("less", "bit_and")
        lifted.append(Assign(args, target := Var(BOOL if is_test else args[0].type), operation))
        return target

    def size(x: Operand, known: Range, depth: int = 0) -> Operand | None:
        """Rounding keeps the order of numbers, so the same operations on bounds give a bound."""
        if known != ANY:
            return constant(max(-known[0], known[1]), x.type)
        if isinstance(x, Const) or x in fixed:
            return made("absolute", x)
        source = sources.get(x)
        if source not in ranges or assignments[x] > 1 or depth > 6:
            return None
        assert source
        operation = {"add": "add", "subtract": "add", "multiply": "multiply"}.get(source.operation)
        if not operation:
            return None
        a, b = (size(*pair, depth + 1) for pair in zip(source.args, ranges[source], strict=True))
        return made(operation, a, b) if a and b else None

    tests = {}
    for each in walk(body):
        match each:
            case Assign(operation="exp", args=(x,)) if x.type.dtype == "float32" and each in ranges:
                if most := size(x, ranges[each][0]):
                    tests[each] = made("less", most, constant(_TAME_BELOW, x.type))
    if tests:
        condition = reduce(partial(made, "bit_and"), tests.values())
        for call in tests:
            call.operation, call.args = "tame_exp", (call.args[0], condition)


def tame_condition(block: Block) -> Operand | None:
    calls = (each for each in walk(block) if isinstance(each, Assign))
    return next((each.args[1] for each in calls if each.operation == "tame_exp"), None)
