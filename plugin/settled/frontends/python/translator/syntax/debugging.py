"""Calls that only a replay in CPython makes, such as a print."""

import ast

from ..meaning import values
from ..places import Refusal
from ..reading.capsule import Constant, reaches_a_source
from ..reading.names import Comprehension, names
from .evaluation import evaluate
from .scopes import Closure, Scope

_CHANGING_METHODS = "append clear extend fill insert pop remove reverse sort"
_MAKING_TEXT = ("str", "repr", "format", "type")


def _constant_at(scope: Scope, node: ast.AST) -> Constant:
    if isinstance(node, ast.Attribute):
        owner = _constant_at(scope, node.value)
        return owner.get("attributes", {}).get(node.attr) if isinstance(owner, dict) else None
    is_outside = isinstance(node, ast.Name) and not scope.key(node.id)
    return scope.function.source.outside.get(getattr(node, "id", "")) if is_outside else None


def _may_draw(scope: Scope, node: ast.AST) -> bool:
    """Of a part of what is called."""
    if isinstance(node, ast.Attribute) and node.attr == "rvs":
        return True
    if isinstance(node, ast.Name) and (key := scope.key(node.id)):
        held = values.parts(scope.b.variables.get(key))
        return any(isinstance(x, values.Generator) or getattr(x, "draws_as", None) for x in held)
    constant = _constant_at(scope, node)
    is_whole = not (isinstance(constant, dict) and "namespace" in constant)
    return is_whole and reaches_a_source(constant, scope.function.unit.sources)


def _may_raise(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] not in _MAKING_TEXT
    divides = isinstance(node, ast.BinOp) and isinstance(
        node.op, ast.Div | ast.FloorDiv | ast.Mod | ast.Pow
    )
    return divides or isinstance(node, ast.Subscript)


def _may_be_users(scope: Scope, function: ast.AST) -> bool:
    """Whether it is a class, an object or a method of the user's."""
    things = scope.function.unit.sources[0].things
    if isinstance(function, ast.Attribute):
        return any(function.attr in each.get("members", ()) for each in things)
    constant = _constant_at(scope, function)
    return bool(things) and not (isinstance(constant, dict) and "library" in constant)


def skim(scope: Scope, node: ast.AST) -> None:
    """Passes over an argument, but makes its calls that may have an effect."""
    if scope.b.catcher and isinstance(node, ast.expr) and _may_raise(node):
        evaluate(scope, node)
        return
    if isinstance(node, ast.Call):
        keys = [scope.key(name) for name in names([node], ast.Load)]
        used = values.parts(*(scope.b.variables.get(key) for key in keys if key))
        outside = scope.function.source.outside.get(getattr(node.func, "id", ""))
        if (
            any(isinstance(value, values.Generator | Closure) for value in used)
            or any(_may_draw(scope, each) for each in ast.walk(node.func))
            or (isinstance(outside, dict) and "function" in outside)
            or _may_be_users(scope, node.func)
            or getattr(node.func, "attr", "") in _CHANGING_METHODS.split()
        ):
            evaluate(scope, node)
            return
    key = scope.key(node.id) if isinstance(node, ast.Name) else None
    if key and isinstance(scope.b.variables.get(key), values.Stream):
        raise Refusal("only a replay runs this, so it must not use an iterator up.")
    if isinstance(node, ast.IfExp | ast.BoolOp | Comprehension | ast.NamedExpr):
        with scope.b.setting(block=[], variables=dict(scope.b.variables)):
            for child in ast.iter_child_nodes(node):
                skim(scope, child)
            if scope.b.block or isinstance(node, ast.NamedExpr):
                raise Refusal("only a replay runs this, so it must have no effect.")
        return
    for child in ast.iter_child_nodes(node):
        skim(scope, child)
