"""Code that the parameters keep from running, as under `if verbose:`, need not compile."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager

from ..form import Const, Operand, Var
from ..places import Refusal, Refused
from ..reading.names import read_by
from .scopes import Scope


def _deciding(scope: Scope, test: ast.expr) -> frozenset[str]:
    """The parameters of those operands of `and` and `or` that depend on nothing else."""
    if isinstance(test, ast.BoolOp):
        return frozenset().union(*(_deciding(scope, each) for each in test.values))
    given = [scope.b.variables.get(key) for key in map(scope.key, read_by(test)) if key]
    varying = [each for each in given if not isinstance(each, Const)]
    found = [each.params for each in varying if isinstance(each, Var) and each.params]
    return frozenset().union(*found) if len(found) == len(varying) else frozenset()


@contextmanager
def unless_unreached(scope: Scope, test: ast.expr, holds: Operand) -> Iterator[None]:
    """Tells a refusal which parameters decide the branch. Binding may compile them in."""
    params = (holds.params or _deciding(scope, test)) if isinstance(holds, Var) else None
    try:
        yield
    except (Refusal, Refused) as error:
        refusal = error.refusal if isinstance(error, Refused) else error
        refusal.reached_by = refusal.reached_by or params or frozenset()
        raise
