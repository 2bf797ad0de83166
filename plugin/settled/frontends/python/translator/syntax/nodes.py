"""Finds nodes in a function's own code."""

import ast
from functools import cache
from types import UnionType

from ..reading.trees import Function


@cache
def own_nodes(node: ast.AST, kind: type | UnionType) -> tuple[ast.AST, ...]:
    """Those of this kind inside it, but not inside the functions that it defines."""
    inside = [each for each in ast.iter_child_nodes(node) if not isinstance(each, Function)]
    deeper = (found for each in inside for found in own_nodes(each, kind))
    return (*(each for each in inside if isinstance(each, kind)), *deeper)
