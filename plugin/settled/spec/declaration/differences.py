"""Rewrites a formula that compares two runs, so that it reads their outputs' differences.

`sqrt(up.x) - sqrt(x)` becomes `(up.x - x) / (sqrt(up.x) + sqrt(x))`, in which nothing else cancels.
"""

from typing import NamedTuple

from settled.spec.declaration.expression import LEAVES, Step, is_binary


class _Node(NamedTuple):
    step: Step
    operands: tuple["_Node", ...] = ()

    @property
    def steps(self) -> list[Step]:
        found, pending = [], [self]
        while pending:
            found.append((node := pending.pop()).step)
            pending += node.operands
        return found[::-1]


_ONE = _Node(("constant", 1.0))
_MOST_STEPS = 100  # of a formula that is rewritten, as it grows with their square


def _of(op: str, *operands: _Node) -> _Node:
    return _Node((op, 0.0), operands)


def _are_copies(a: _Node, b: _Node) -> bool:
    """One formula, in two runs of a sample."""
    first, second = (
        [(op, str(x).rpartition(".")[2] if op in ("mean", "parameter") else x) for op, x in steps]
        for steps in (a.steps, b.steps)
    )
    return len(first) <= _MOST_STEPS and first == second and a != b


def _ratio(a: _Node, b: _Node) -> _Node:
    return _of("add", _of("divide", _change(a, b), b), _ONE)


def _change(a: _Node, b: _Node) -> _Node:
    """The same as a - b, for copies."""
    match a.step[0], a.operands, b.operands:
        case "sqrt", (x,), (y,):
            return _of("divide", _change(x, y), _of("add", a, b))
        case "log", (x,), (y,):
            return _of("log", _ratio(x, y))
        case "exp", (x,), (y,):
            return _of("multiply", _of("subtract", _of("exp", _change(x, y)), _ONE), b)
        case "power", (x, p), (y, q) if p == q:
            return _of("multiply", _of("subtract", _of("power", _ratio(x, y), p), _ONE), b)
        case (("add" | "subtract" | "multiply" | "divide") as op, (x, p), (y, q)):
            return _change_of_arithmetic(op, x, p, y, q)
    return _of("subtract", a, b)


def _change_of_arithmetic(op: str, x: _Node, p: _Node, y: _Node, q: _Node) -> _Node:
    """The same as (x op p) - (y op q)."""
    is_sum = op in ("add", "subtract")
    terms = []
    if x != y:
        terms.append(_change(x, y) if is_sum else _of(op, _change(x, y), p))
    if p != q and is_sum:
        terms.append(_change(p, q) if op == "add" else _change(q, p))
    elif p != q and op == "multiply":
        terms.append(_of("multiply", _change(p, q), y))
    elif p != q:
        terms.append(_of("multiply", _of("divide", _change(q, p), p), _of("divide", y, q)))
    return _of("add", *terms) if len(terms) > 1 else terms[0]


def with_differences(steps: tuple[Step, ...]) -> list[Step]:
    stack: list[tuple[_Node, _Node]] = []  # as it was written, and as it is rewritten
    for op, operand in steps:
        if op in LEAVES:
            stack.append((leaf := _Node((op, operand)), leaf))
            continue
        count = 1 + is_binary(op)
        written, rewritten = zip(*stack[-count:], strict=True)
        found = _of(op, *rewritten)
        if op in ("subtract", "divide") and _are_copies(*written):
            found = _change(*written) if op == "subtract" else _ratio(*written)
        stack[-count:] = [(_of(op, *written), found)]
    return stack[0][1].steps
