"""`for i in rng.parallel(n)`: a loop whose elements a block's threads share."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

from ..form import Const, Fault, Operand, Parallel, Var, constant
from ..meaning import memory
from ..meaning.arithmetic import alike, arithmetic, cast, number, select
from ..meaning.builder import ITERATORS, ZERO, Builder, Ended, Level, Restart
from ..meaning.values import Library, Value, is_number
from ..places import Refusal
from ..primitives import ops
from ..reading.names import assigned
from ..scalars import INT
from .evaluation import evaluate
from .scopes import Scope

Kind = Literal["sum", "min", "max", "any", "all"]

_EXTREMES: dict[str, Kind] = {"builtins.min": "min", "builtins.max": "max"}
RACE = (
    "element {} of a parallel loop uses an array's item that another element writes, or writes one "
    "that another uses; a GPU runs them in no order, so read from one array and write to another"
)


def _is(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _updates(scope: Scope, loop: ast.For, name: str) -> Iterator[tuple[Kind, int]]:
    """The kind of each statement that reduces into the variable, and how often it names that."""
    for node in (each for statement in loop.body for each in ast.walk(statement)):
        match node:
            case ast.AugAssign(op=ast.Add() | ast.Sub()) if _is(node.target, name):
                yield "sum", 1
            case ast.AugAssign(op=ast.BitOr() | ast.BitAnd()) if _is(node.target, name):
                if number(scope.b, scope.read(name)).type.is_bool:
                    yield "any" if isinstance(node.op, ast.BitOr) else "all", 1
            case ast.Assign(targets=[target]) if _is(target, name):
                match node.value:
                    case ast.Constant(value=bool() as flag):
                        yield "any" if flag else "all", 1
                    case ast.BinOp(op=ast.Add() | ast.Sub()) if _is(node.value.left, name):
                        yield "sum", 2
                    case ast.Call(func=ast.Name(), args=[first, second], keywords=[]):
                        called = evaluate(scope, node.value.func)
                        kind = _EXTREMES.get(called.name) if isinstance(called, Library) else None
                        if kind and (_is(first, name) or _is(second, name)):
                            yield kind, 2


def _reduction(scope: Scope, loop: ast.For, name: str) -> Kind:
    updates = list(_updates(scope, loop, name))
    mentions = sum(_is(node, name) for statement in loop.body for node in ast.walk(statement))
    kinds = {kind for kind, _ in updates}
    if len(kinds) != 1 or mentions != sum(n for _, n in updates) or name in scope.liveness.captured:
        raise Refusal(
            f"the elements of a parallel loop run in no order, so they cannot share `{name}`.",
            "Use `+=`, `min`, `max` or an array.",
        )
    return kinds.pop()


def _reduce(b: Builder, loop: Parallel, kind: Kind, term: Operand, start: Operand) -> Operand:
    """Makes the loop reduce the term, and gives the variable's value after it."""
    if kind in ("any", "all") and not (term.type.is_bool and start.type.is_bool):
        raise Refusal("a flag must be a bool on every path.")
    result = Var(term.type)
    loop.args = loop.args[0], term
    loop.reduction = "max" if kind == "any" else "min" if kind == "all" else kind, result
    b.block.append(loop)
    if kind == "sum":
        return arithmetic(b, ops.ADD, start, result)
    return select(b, b.test(ops.LESS, ZERO, loop.args[0]), *alike(b, result, start))


def _check_summable(b: Builder, term: Operand, count: Operand) -> None:
    """So that no partial sum can overflow, in any order."""
    if term.type.is_integer and not term.type.wraps:
        fits = b.test(ops.MULTIPLY.fits, term, count)
        b.check(fits, "OverflowError: a term of {} is too large for this sum", term)


def parallel_loop(
    scope: Scope, node: ast.For, count: Operand, body: Callable[[Value], None]
) -> None:
    b = scope.b
    if not b.lessons.team:
        b.lessons.team = True
        raise Restart
    if b.in_element:
        raise Refusal("parallel loops cannot be nested.", "Use `range` for the inner one.")
    fits = b.test(ops.LESS, count, Const(2**31, INT))
    b.insist(fits, "OverflowError: {} elements are too many", count)
    count = b.op(ops.GREATER, ZERO, count, type=INT)
    scope.keep(scope.liveness.at_head[node])
    before, iterators, kinds, starts = dict(b.variables), b.iterators, {}, {}
    inside = assigned(node.target).union(*map(assigned, node.body))
    for name in sorted(inside & scope.liveness.at_head[node]):
        if not (key := scope.key(name)) or key not in before:
            raise Refusal(
                f"`{name}` is used after a parallel loop that assigns it.", "Use an array."
            )
        if is_number(start := before[key]):
            kinds[key], starts[key] = _reduction(scope, node, name), start
    zeros = {k: constant(0, starts[k].type) for k, kind in kinds.items() if kind == "sum"}

    race = b.faults.setdefault(Fault(b.place, RACE), len(b.faults))
    loop = Parallel((count,), Var(INT), [], draws=True, race=race)
    terms = starts | zeros
    levels = [*b.levels, Level()]
    with b.setting(block=loop.body, variables=before | terms, levels=levels, in_element=True):
        with suppress(Ended):
            body(loop.index)
            terms = {key: number(b, b.variables[key]) for key in kinds}
            if not iterators <= b.iterators:
                raise Refusal("the elements cannot share an iterator.")
            for key, value in before.items():
                if key not in (ITERATORS, *kinds) and b.variables.get(key, value) is not value:
                    raise Refusal(f"the elements of a parallel loop cannot change `{key[1]}`.")
        for key in zeros:
            if not terms[key].type.is_float and terms[key].type.size < 8:
                raise Refusal(
                    f"a team sums in `int` or `float`, and `{key[1]}` is neither.",
                    "Start it as 0 or 0.0.",
                )
            _check_summable(b, terms[key], count)
    # A loop has one reduction, so the other terms wait in memory.
    waiting = {}
    for key in list(kinds)[1:]:
        waiting[key] = memory.allocate(b, terms[key].type, (memory.length_of(b, count),))
        with b.setting(block=loop.body):
            memory.put(b, waiting[key], (loop.index,), terms[key])
    if not kinds:
        b.block.append(loop)
    for key, kind in kinds.items():
        term = terms[key]
        if key in waiting:
            loop = Parallel((count,), Var(INT), [], draws=False)
            with b.setting(block=loop.body):
                term = cast(b, memory.item(b, waiting[key], (loop.index,)), term.type)
        b.variables[key] = _reduce(b, loop, kind, term, starts[key])
