"""Calls that only a replay in CPython makes, such as a print."""

import ast

from ..meaning import values
from ..places import Refusal
from ..reading.names import Comprehension, names
from .evaluation import evaluate
from .scopes import Closure, Scope

_CHANGING_METHODS = "append clear extend fill insert pop remove reverse sort"
FOR_DEBUGGING = ("builtins.print", "builtins.breakpoint", "pdb.set_trace", "warnings.warn")


def skim(scope: Scope, node: ast.AST) -> None:
    """Passes over an argument, but makes its calls that may have an effect."""
    if isinstance(node, ast.Call):
        keys = [scope.key(name) for name in names([node], ast.Load)]
        used = [scope.b.variables.get(key) for key in keys if key]
        outside = scope.function.source.outside.get(getattr(node.func, "id", ""))
        if (
            any(isinstance(value, values.Generator | Closure) for value in used)
            or (isinstance(outside, dict) and "function" in outside)
            or getattr(node.func, "attr", "") in _CHANGING_METHODS.split()
        ):
            evaluate(scope, node)
            return
    if isinstance(node, ast.IfExp | ast.BoolOp | Comprehension | ast.NamedExpr):
        with scope.b.setting(block=[], variables=dict(scope.b.variables)):
            for child in ast.iter_child_nodes(node):
                skim(scope, child)
            if scope.b.block or isinstance(node, ast.NamedExpr):
                raise Refusal("only a replay runs this, so it must have no effect.")
        return
    for child in ast.iter_child_nodes(node):
        skim(scope, child)
