"""Statements."""

import ast
from collections.abc import Callable
from contextlib import suppress

from ..form import Operand
from ..meaning import indexing, operators
from ..meaning.builder import FALSE, ZERO, Ended
from ..meaning.control import branch, repeat
from ..meaning.iteration import each
from ..meaning.joins import Join
from ..meaning.values import Items, Library, List, TeamRange, Value, View, is_number
from ..places import Refusal
from ..reading.names import assigned
from . import generators, teams
from .evaluation import condition, evaluate, kept
from .expressions import closure
from .scopes import Scope
from .targets import assign, assign_item
from .unsupported import refuse_syntax


def run(scope: Scope, body: list[ast.stmt]) -> None:
    for node in body:
        scope.keep(scope.liveness.before[node])
        with scope.at(node):
            _execute(scope, node)
        scope.keep(scope.liveness.after[node])


def _arm(scope: Scope, body: list[ast.stmt], of: ast.stmt) -> None:
    run(scope, body)
    scope.keep(scope.liveness.after[of])


def _round(scope: Scope, node: ast.While | ast.For, broken: Join | None) -> None:
    with Join(scope.b) as continued:
        scope.loops.append((broken, continued))
        try:
            with suppress(Ended):
                run(scope, node.body)
                continued.arrive()
        finally:
            scope.loops.pop()
        continued.close()


def _loop(scope: Scope, node: ast.While | ast.For, rounds: Callable[[Join], None]) -> None:
    b = scope.b
    changing = {key for name in assigned(node) if (key := scope.key(name))}
    with Join(b) as broken:
        with suppress(Ended):
            scope.keep(scope.liveness.at_head[node])
            with b.setting(changing=changing):
                rounds(broken)
            _arm(scope, node.orelse, node)
            broken.arrive()
        broken.close()


def _while(scope: Scope, node: ast.While) -> None:
    b = scope.b

    def rounds(broken: Join) -> None:
        def step() -> None:
            branch(b, condition(scope, node.test), lambda: None, exhausted.leave)
            _round(scope, node, broken)

        with Join(b) as exhausted:
            repeat(b, step)
            exhausted.close()

    _loop(scope, node, rounds)


def _for(scope: Scope, node: ast.For) -> None:
    items = evaluate(scope, node.iter)

    def body(broken: Join | None, item: Value) -> None:
        assign(scope, node.target, item)
        _round(scope, node, broken)

    if isinstance(items, TeamRange):
        teams.parallel_loop(scope, node, items.count, lambda item: body(None, item))
        return _arm(scope, node.orelse, node)
    return _loop(scope, node, lambda broken: each(scope.b, items, lambda item: body(broken, item)))


def _augmented(scope: Scope, node: ast.AugAssign) -> None:
    b, target, how = scope.b, node.target, type(node.op)
    if not isinstance(target, ast.Subscript):
        after = operators.in_place(b, how, evaluate(scope, target), evaluate(scope, node.value))
        return assign(scope, target, after)
    owner, key = evaluate(scope, target.value), kept(scope, target.slice)
    before = indexing.read(b, owner, key)
    after = operators.in_place(b, how, before, evaluate(scope, node.value))
    if not isinstance(before, View | List | Items):
        assign_item(scope, target, owner, key, after)
    return None


def _insist(scope: Scope, holds: Operand, kind: str, message: ast.expr | None) -> None:
    """A fault carries one number, so only an f-string's first variable is filled in."""
    text, shown = "", None
    for part in message.values if isinstance(message, ast.JoinedStr) else [message]:
        if isinstance(part, ast.Constant):
            text += str(part.value).replace("{}", "{ }")
        elif isinstance(part, ast.FormattedValue):
            key = scope.key(source := ast.unparse(part.value))
            if not shown and key and is_number(value := scope.b.variables.get(key)):
                source, shown = "", value
            text += f"{{{source}}}"
    scope.b.insist(holds, f"{kind}: {text}" if text else kind, shown or ZERO)


def _raise(scope: Scope, node: ast.Raise) -> None:
    error, message = node.exc, None
    if isinstance(error, ast.Call):
        message, error = next(iter(error.args), None), error.func
    _insist(scope, FALSE, ast.unparse(error) if error else "RuntimeError", message)
    raise Ended


def _with(scope: Scope, node: ast.With) -> None:
    for item in node.items:
        called = getattr(item.context_expr, "func", None)
        if item.optional_vars or not called or evaluate(scope, called) != Library("numpy.errstate"):
            raise Refusal("`with` works only for np.errstate(...).")
    raises = any(
        getattr(each, "value", None) == "raise" for item in node.items for each in ast.walk(item)
    )
    with scope.b.setting(quiet=not raises):
        run(scope, node.body)


def _execute(scope: Scope, node: ast.stmt) -> None:
    b = scope.b
    match node:
        case ast.Assign():
            simple = len(node.targets) == 1 and not isinstance(node.targets[0], ast.Name)
            value = (evaluate if simple else kept)(scope, node.value)
            for target in node.targets:
                assign(scope, target, value)
        case ast.AugAssign():
            _augmented(scope, node)
        case ast.Expr(value=ast.Yield() | ast.YieldFrom() as step):
            generators.give(scope, step)
        case ast.Expr():
            evaluate(scope, node.value)
        case ast.If():
            ways = (lambda: _arm(scope, node.body, node), lambda: _arm(scope, node.orelse, node))
            branch(b, condition(scope, node.test), *ways)
        case ast.While():
            _while(scope, node)
        case ast.For():
            _for(scope, node)
        case ast.Break() | ast.Continue():
            if (join := scope.loops[-1][isinstance(node, ast.Continue)]) is None:
                raise Refusal("a parallel loop cannot `break`.", "Use `continue`, and a flag.")
            join.leave()
        case ast.Return():
            if any(broken is None for broken, _ in scope.loops):
                raise Refusal(
                    "a parallel loop cannot `return`.", "Set a flag, and return after it."
                )
            assert scope.returns
            scope.returns.leave(generators.returned(scope, node.value) if node.value else None)
        case ast.Assert():
            _insist(scope, condition(scope, node.test), "AssertionError", node.msg)
        case ast.Raise():
            _raise(scope, node)
        case ast.With():
            _with(scope, node)
        case ast.FunctionDef():
            if node.decorator_list:
                raise Refusal("a nested function cannot have a decorator.")
            scope.write(node.name, closure(scope, node))
        case ast.Nonlocal() if node not in getattr(scope.function.node, "body", ()):
            raise Refusal("`nonlocal` must stand at the top of its function.")
        case ast.Pass() | ast.Nonlocal() | ast.Import() | ast.ImportFrom():
            pass
        case _:
            refuse_syntax(node)
