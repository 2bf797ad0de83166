"""The globals and class attributes that a function assigns, as far as its text shows."""

import ast
from collections.abc import Iterator
from types import FunctionType

from .capsule import Source
from .names import declared_global, first_argument, locals_of, names

# A module by the id of its globals, or a class, or the name of a class and all that derive from it.
# Or else a list's id, with no name, for its items.
Variable = tuple[int | type | str, str]


def _is_own_class(node: ast.expr, source: Source) -> bool:
    own = first_argument(source.tree)
    return ast.unparse(node) in (f"type({own})", f"{own}.__class__") or (
        isinstance(node, ast.Name) and node.id == own == "cls"
    )


def assigned_by(
    function: FunctionType, source: Source, known: dict[str, object]
) -> Iterator[Variable]:
    """`known` has what its names mean outside it."""
    for name in declared_global(source.tree) & names([source.tree], ast.Store):
        yield id(function.__globals__), name
    for node in ast.walk(source.tree):
        match node:
            case ast.Attribute(owner, name, ast.Store()) if _is_own_class(owner, source):
                yield source.within, name
            case ast.Attribute(ast.Name(owner), name, ast.Store()):
                if owner not in locals_of(source.tree) and isinstance(
                    cls := known.get(owner), type
                ):
                    yield cls, name
