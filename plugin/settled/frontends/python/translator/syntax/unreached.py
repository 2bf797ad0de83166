"""Code that the parameters keep from running, as under `if verbose:`, need not compile."""

import ast
from collections.abc import Callable

from ..form import Const, Var
from ..meaning.builder import Ended
from ..meaning.control import branch
from ..meaning.values import Value
from ..places import Refusal, Refused
from ..reading.names import assigned, read_by
from .evaluation import condition
from .scopes import Scope

Way = Callable[[], None]


def _varying(scope: Scope, test: ast.expr) -> list[Value]:
    given = (scope.b.variables.get(key) for key in map(scope.key, read_by(test)) if key)
    return [each for each in given if not isinstance(each, Const | str)]


def _deciding(scope: Scope, test: ast.expr) -> frozenset[str]:
    """The parameters of those operands of `and` and `or` that depend on nothing else."""
    if isinstance(test, ast.BoolOp):
        return frozenset().union(*(_deciding(scope, each) for each in test.values))
    varying = _varying(scope, test)
    found = [each.params for each in varying if isinstance(each, Var) and each.params]
    return frozenset().union(*found) if len(found) == len(varying) else frozenset()


def _is_settled(scope: Scope, test: ast.expr) -> bool:
    """It reads only constants, and has no effect."""
    is_plain = not any(isinstance(x, ast.Call) for x in ast.walk(test))
    return is_plain and not _varying(scope, test)


def _never_holds(scope: Scope, test: ast.expr) -> bool:
    """As in `step % 10 == 0 and VERBOSE`, whose first operand only the run knows."""
    operands = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else []
    if assigned(test):
        return False
    with scope.b.setting(block=[], variables=dict(scope.b.variables)):
        found = (condition(scope, x) for x in operands if _is_settled(scope, x))
        return any(isinstance(each, Const) and not each.value for each in found)


def choose(scope: Scope, test: ast.expr, then: Way, otherwise: Way) -> None:
    """A refusal learns which parameters decide the branch, so that they can be compiled in."""
    b, holds = scope.b, condition(scope, test)
    if isinstance(holds, Const):
        return then() if holds.value else otherwise()
    counts, length = [len(edges) for edges in b.open_joins], len(b.block)
    variables, earlier = dict(b.variables), b.refusals
    try:
        branch(b, holds, then, otherwise)
        stop = None
    except (Refusal, Refused, Ended) as error:
        stop = error
    met = [each.refusal for each in b.refusals[len(earlier) :]]
    met += [getattr(stop, "refusal", stop)] if isinstance(stop, Refusal | Refused) else []
    with b.setting(variables=variables):
        is_unreached = met and _never_holds(scope, test)
        for refusal in () if is_unreached else met:
            refusal.reached_by = refusal.reached_by or holds.params or _deciding(scope, test)
    if is_unreached:
        del b.block[length:]
        for edges, count in zip(b.open_joins, counts, strict=True):
            del edges[count:]
        b.variables, b.refusals = variables, earlier
        return otherwise()
    if stop:
        raise stop
    return None
