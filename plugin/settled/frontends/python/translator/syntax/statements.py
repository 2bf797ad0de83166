"""Statements."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ..meaning import indexing, operators
from ..meaning.arithmetic import present
from ..meaning.attributes import attribute
from ..meaning.builder import Ended
from ..meaning.control import branch, repeat
from ..meaning.families import LIST, family_of
from ..meaning.iteration import each, is_unordered, members_of
from ..meaning.joins import Join
from ..meaning.objects import own_method
from ..meaning.outputs import refuse_another_form
from ..meaning.values import Array, Items, List, Maybe, Record, TeamRange, Value, View
from ..places import Refusal, Refused, Unsupported
from ..reading.names import assigned, imported_by
from . import exceptions, generators, patterns, teams, unordered
from .evaluation import condition, evaluate, kept
from .expressions import closure
from .scopes import Scope
from .targets import assign, assign_attribute, assign_item
from .unreached import choose
from .unsupported import refuse_syntax


def run(scope: Scope, body: list[ast.stmt]) -> None:
    for node in body:
        scope.keep(scope.liveness.before[node])
        try:
            with scope.at(node), scope.b.setting(operands=scope.b.operands):
                _execute(scope, node)
        except Refused as refused:
            if isinstance(refused.refusal, Unsupported):
                raise
            # Other paths may yet show that a variable or a field is more than None, say.
            scope.b.refusals += (refused,)
            raise Ended from None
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

    def over_a_set(broken: Join) -> None:
        def visit(item: Value) -> None:
            unordered.round_of_for(scope, node, partial(body, broken, item))

        each(scope.b, members_of(scope.b, items), visit)

    if is_unordered(items):
        return _loop(scope, node, over_a_set)
    if isinstance(items, TeamRange):
        teams.parallel_loop(scope, node, items.count, lambda item: body(None, item))
        return _arm(scope, node.orelse, node)
    return _loop(scope, node, lambda broken: each(scope.b, items, lambda item: body(broken, item)))


def _augmented(scope: Scope, node: ast.AugAssign) -> None:
    b, target, how = scope.b, node.target, type(node.op)
    if isinstance(target, ast.Attribute):
        before = attribute(b, owner := present(b, evaluate(scope, target.value)), target.attr)
        after = operators.in_place(b, how, before, evaluate(scope, node.value))
        return assign_attribute(b, owner, target.attr, (after,))
    if not isinstance(target, ast.Subscript):
        after = operators.in_place(b, how, evaluate(scope, target), evaluate(scope, node.value))
        return assign(scope, target, after)
    owner, key = evaluate(scope, target.value), kept(scope, target.slice)
    before = indexing.read(b, owner, key)
    after = operators.in_place(b, how, before, evaluate(scope, node.value))
    owner = owner.value if isinstance(owner, Maybe) else owner  # as it has been read
    is_copy = own_method(owner, "setitem") or (family_of(owner) == LIST and isinstance(key, slice))
    if isinstance(before, View | List | Items):
        if is_copy:
            b.corrections.add("a changed copy is assigned back")
        elif isinstance(owner, Array | Record | List | tuple):
            return None  # the item has been changed where it lies
    return assign_item(scope, target, owner, key, after)


def _delete(scope: Scope, target: ast.expr) -> None:
    if isinstance(target, ast.Subscript):
        indexing.delete(scope.b, evaluate(scope, target.value), evaluate(scope, target.slice))
        return
    key = scope.key(name := ast.unparse(target))
    if not key or key[0] != scope.number or name in scope.cells:
        raise Refusal("only a function's own variables can be deleted.")
    scope.read(name)
    del scope.b.variables[key]


def _has_imported(scope: Scope, node: ast.Import | ast.ImportFrom) -> bool:
    """The capsule has what it gave, unless it failed."""
    source = scope.function.source
    bound = imported_by(source.tree)
    return all(bound.count(name) == 1 and name in source.outside for name in imported_by(node))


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
            choose(scope, node.test, *ways)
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
            result = generators.returned(scope, node.value) if node.value else None
            if not scope.site:
                refuse_another_form(result, scope.returns.edges)
            scope.returns.leave(result)
        case ast.Assert():
            exceptions.assert_statement(scope, node)
        case ast.Raise():
            exceptions.raise_statement(scope, node)
        case ast.With():
            exceptions.with_statement(scope, node, run)
        case ast.Match():
            patterns.match_statement(scope, node, lambda body: _arm(scope, body, node))
        case ast.Try():
            exceptions.try_statement(scope, node, run)
        case ast.Delete():
            for target in node.targets:
                _delete(scope, target)
        case ast.Import() | ast.ImportFrom() if b.catcher and not _has_imported(scope, node):
            raise Refusal("this `import` may have failed, and a kernel cannot try it.")
        case ast.FunctionDef():
            if node.decorator_list:
                raise Refusal("a nested function cannot have a decorator.")
            scope.write(node.name, closure(scope, node))
        case ast.Nonlocal() if node not in getattr(scope.function.node, "body", ()):
            raise Refusal("`nonlocal` must stand at the top of its function.")
        case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.Import() | ast.ImportFrom():
            pass
        case _:
            refuse_syntax(node)
