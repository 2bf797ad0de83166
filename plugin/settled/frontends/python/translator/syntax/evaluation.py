"""The ways to ask for an expression's value."""

import ast
from collections.abc import Callable, Iterable

from ..form import Const, Operand
from ..meaning import values
from ..meaning.arithmetic import number
from ..meaning.control import branch
from ..meaning.dicts import snapshot
from ..meaning.iteration import lasting, spelt_out, truth_of
from ..meaning.one_shot import nameable
from ..meaning.values import Key, Record, Value, described
from ..places import Refusal
from .scopes import Scope

Reading = Callable[[Scope, ast.expr], Value]


def evaluate(scope: Scope, node: ast.expr) -> Value:
    b, earlier = scope.b, scope.b.operands
    with scope.at(node):
        value = scope.value_of(scope, node)
    b.operands = (*earlier, value)
    return value


def kept(scope: Scope, node: ast.expr) -> Value:
    with scope.at(node):
        return lasting(scope.b, nameable(scope.b, evaluate(scope, node)))


def condition(scope: Scope, node: ast.expr) -> Operand:
    """Only the truth matters here, so the operands of `and` and `or` need no common type."""
    with scope.at(node), scope.b.setting(operands=scope.b.operands):
        if isinstance(node, ast.BoolOp):
            return number(scope.b, short_circuit(scope, node.op, node.values, condition))
        return truth_of(scope.b, scope.value_of(scope, node))


def short_circuit(scope: Scope, how: ast.boolop, nodes: list[ast.expr], read: Reading) -> Value:
    first = read(scope, nodes[0])
    if len(nodes) == 1:
        return first
    decided = first.value if isinstance(first, values.Maybe) and isinstance(how, ast.Or) else first
    if values.is_number(first) and first.type.is_bool:
        decided = Const(isinstance(how, ast.Or), first.type)
    go_on, stop = lambda: short_circuit(scope, how, nodes[1:], read), lambda: decided
    ways = (go_on, stop) if isinstance(how, ast.And) else (stop, go_on)
    return branch(scope.b, truth_of(scope.b, first), *ways)


def items_of(scope: Scope, nodes: Iterable[ast.expr], read: Reading = kept) -> list[Value]:
    found = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            found += spelt_out(scope.b, evaluate(scope, node.value))
        else:
            found.append(read(scope, node))
    return found


def entries_of(scope: Scope, node: ast.expr) -> dict[Key, Value]:
    if not isinstance(given := snapshot(scope.b, evaluate(scope, node)), Record):
        raise Refusal(f"`**` needs a dict, and this is {described(given)}.")
    return given.entries
