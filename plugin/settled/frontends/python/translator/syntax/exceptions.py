"""`try`, `raise`, `assert` and `with`."""

import ast
import builtins
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..form import Operand
from ..meaning.builder import FALSE, ZERO, Builder, Ended, kind_of
from ..meaning.catching import Caught, Try, is_among, throw_again
from ..meaning.control import branch, when
from ..meaning.joins import Join
from ..meaning.values import UNBOUND, Class, Library, Value, described, is_number
from ..places import Refusal
from ..reading.libraries import library_object
from .debugging import skim
from .evaluation import condition, evaluate, items_of
from .nodes import own_nodes
from .passed_over import refuse_warnings_as_errors
from .scopes import Scope

Part = Callable[[], None]
Run = Callable[[Scope, list[ast.stmt]], None]

_NEVER_SEEN = (FloatingPointError, RecursionError, Warning)  # a kernel runs on past these
_CLOSING = kind_of(GeneratorExit)


class _Clause(NamedTuple):
    classes: frozenset[object]
    handle: Callable[[Caught], None]


def _lineage(given: Value) -> tuple[object, ...]:
    """A class of exceptions, and then its bases."""
    if isinstance(given, Class) and given.raises_as and not given.obstacle:
        built_in = (getattr(builtins, name) for name in given.raises_as)
        return (given, *given.bases, *built_in)
    with suppress(AttributeError, ImportError):
        found = library_object(given.name) if isinstance(given, Library) else None
        if isinstance(found, type) and issubclass(found, BaseException):
            return found.__mro__
    raise Refusal(f"{described(given)} is no class of exceptions that settled knows.")


def _awaited(given: Value) -> frozenset[object]:
    if isinstance(given, tuple):
        return frozenset().union(*map(_awaited, given))
    if isinstance(found := _lineage(given)[0], type) and issubclass(found, _NEVER_SEEN):
        raise Refusal(f"a kernel does not notice a {found.__name__}.")
    return frozenset([found])


def _fail_unless(
    scope: Scope, holds: Operand, kind: str, message: ast.expr | None, raises: frozenset[object]
) -> None:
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
    scope.b.insist(holds, f"{kind}: {text}" if text else kind, shown or ZERO, raises=raises)


def assert_statement(scope: Scope, node: ast.Assert) -> None:
    b, holds = scope.b, condition(scope, node.test)
    raises = frozenset() if b.in_library else kind_of(AssertionError)
    if b.catcher and (message := node.msg):
        branch(b, holds, lambda: None, lambda: skim(scope, message))
    _fail_unless(scope, holds, "AssertionError", node.msg, raises)


def raise_statement(scope: Scope, node: ast.Raise) -> None:
    b, error, arguments = scope.b, node.exc, list[ast.expr]()
    key = scope.key(error.id) if isinstance(error, ast.Name) else None
    if isinstance(caught := (key and b.variables.get(key)) if error else b.handling, Caught):
        throw_again(b, caught)
    is_certain = not b.in_library
    if b.in_library and isinstance(error, ast.Call) and ast.unparse(error.func) == "catchable":
        is_certain, error = True, error.args[0]
    if isinstance(error, ast.Call):
        arguments, error = [*error.args, *(each.value for each in error.keywords)], error.func
    raises = frozenset[object]()
    if b.catcher and is_certain and error:
        raises = frozenset(_lineage(cls := evaluate(scope, error)))
        if isinstance(cls, Class) and cls.find("__init__") is not UNBOUND:
            raise Refusal(f"the exception `{cls.name}` has its own `__init__`.")
        for argument in arguments:
            skim(scope, argument)
    kind = ast.unparse(error) if error else "RuntimeError"
    _fail_unless(scope, FALSE, kind, next(iter(arguments), None), raises)
    raise Ended


def _refuse_yields(node: ast.stmt) -> None:
    if own_nodes(node, ast.Yield | ast.YieldFrom):
        raise Refusal("this statement would also act when its generator is dropped.")


def _guarded(b: Builder, body: Part, clauses: Sequence[_Clause], otherwise: Part) -> None:
    """A handler that no exception reaches is not walked."""

    def handle(clause: _Clause, caught: Caught) -> None:
        with b.setting(handling=caught):
            clause.handle(caught)
        done.leave()

    with Join(b) as done:
        with Try(b, frozenset().union(*(clause.classes for clause in clauses))) as attempt:
            with suppress(Ended):
                with b.setting(catcher=attempt):
                    body()
                otherwise()
                done.arrive()
            with suppress(Ended):
                left = attempt.caught()
                for clause in clauses:
                    own = {n: x for n, x in left.options.items() if x.classes & clause.classes}
                    if own:
                        taking = partial(handle, clause, replace(left, options=own))
                        when(b, is_among(b, left, list(own)), taking)
                    rest = {n: x for n, x in left.options.items() if n not in own}
                    left = replace(left, options=rest)
        done.close()


def _with_finally(scope: Scope, body: Part, final: Part) -> None:
    """Each way out of the body gets a copy of the final part."""
    b, returns, loops = scope.b, scope.returns, scope.loops
    waiting = b.new_scope(), "the result"
    with ExitStack() as stack:
        ways = [returns, *(loops[-1] if loops else ())]
        detours = {way: stack.enter_context(Join(b)) for way in ways if way}
        done, attempt = stack.enter_context(Join(b)), stack.enter_context(Try(b, None))
        scope.returns = returns and detours[returns]
        scope.loops = [*loops[:-1], *((x and detours[x], detours[y]) for x, y in loops[-1:])]
        try:
            with suppress(Ended), b.setting(catcher=attempt):
                body()
                done.arrive()
        finally:
            scope.returns, scope.loops = returns, loops
        for way, detour in detours.items():
            with suppress(Ended):
                result = detour.close()
                b.variables[waiting] = result
                final()
                way.leave(b.variables.pop(waiting))
        with suppress(Ended):
            with b.setting(handling=(caught := attempt.caught())):
                final()
            throw_again(b, caught)
        done.close()
    final()


def try_statement(scope: Scope, node: ast.Try, run: Run) -> None:
    b, liveness = scope.b, scope.liveness
    after = liveness.before[node.finalbody[0]] if node.finalbody else liveness.after[node]

    def part(body: list[ast.stmt]) -> None:
        run(scope, body)
        scope.keep(after)

    def handle(handler: ast.ExceptHandler, caught: Caught) -> None:
        if handler.name:
            scope.write(handler.name, caught)
        part(handler.body)
        if handler.name and (key := scope.key(handler.name)):
            b.variables.pop(key, None)

    def clause(handler: ast.ExceptHandler) -> _Clause:
        named = evaluate(scope, handler.type) if handler.type else Library("builtins.BaseException")
        return _Clause(_awaited(named), partial(handle, handler))

    clauses = list(map(clause, node.handlers))
    if node.finalbody or any(each.classes & _CLOSING for each in clauses):
        _refuse_yields(node)
    body = partial(_guarded, b, partial(run, scope, node.body), clauses, partial(part, node.orelse))
    if node.finalbody:
        return _with_finally(scope, body, partial(run, scope, node.finalbody))
    return body()


def with_statement(scope: Scope, node: ast.With, run: Run, at: int = 0) -> None:
    if at == len(node.items):
        run(scope, node.body)
        return scope.keep(scope.liveness.after[node])
    b, item, rest = scope.b, node.items[at], partial(with_statement, scope, node, run, at + 1)
    call = None if item.optional_vars else item.context_expr
    if isinstance(call, ast.Call):
        match evaluate(scope, call.func):
            case Library("numpy.errstate"):
                raises = any(
                    getattr(x, "value", 0) == "raise" for y in node.items for x in ast.walk(y)
                )
                if raises and (b.catcher or own_nodes(node, ast.Try)):
                    raise Refusal("a kernel does not notice a FloatingPointError.")
                with b.setting(quiet=not raises):
                    return rest()
            case Library("warnings.catch_warnings"):
                refuse_warnings_as_errors(scope, call)
                return rest()
            case Library("contextlib.suppress"):
                if (classes := _awaited(tuple(items_of(scope, call.args)))) & _CLOSING:
                    _refuse_yields(node)
                after = scope.liveness.after[node]
                return _guarded(
                    b, rest, [_Clause(classes, lambda _: scope.keep(after))], lambda: None
                )
    raise Refusal("`with` works only for np.errstate, suppress and catch_warnings.")
