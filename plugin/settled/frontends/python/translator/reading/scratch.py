"""Containers outside a model whose earlier contents cannot matter, so that each sample has its own.

The model empties such a one before it does anything else, or only ever adds to it.
"""

import ast
import random
from collections.abc import Callable, Generator, Iterator, Mapping
from types import FunctionType, ModuleType

import numpy as np

from .names import locals_of, read_by
from .trees import Function, text_of, tree_of

_KINDS = (list, dict, set)
_IDLE = (random.seed, random.Random, np.random.seed, np.random.default_rng, np.random.RandomState)
_INERT = (ast.Constant, ast.Name, ast.Tuple, ast.List, ast.expr_context)  # these run no code


def _is_inert(*nodes: ast.AST) -> bool:
    return all(isinstance(each, _INERT) for node in nodes for each in ast.walk(node))


def _named(node: ast.expr, known: Mapping[str, object]) -> object:
    if isinstance(node, ast.Attribute):
        owner = _named(node.value, known)
        return getattr(owner, node.attr, None) if isinstance(owner, ModuleType) else None
    return known.get(node.id) if isinstance(node, ast.Name) else None


def _is_idle(node: ast.expr, known: Mapping[str, object]) -> bool:
    if isinstance(node, ast.Call) and any(_named(node.func, known) is each for each in _IDLE):
        return _is_inert(*node.args, *(each.value for each in node.keywords))
    return _is_inert(node)


def emptied_first(
    function: FunctionType, is_assigned: Callable[[FunctionType, str], bool], depth: int = 2
) -> Generator[object, None, bool]:
    """By it or by a helper such as `reset()`. Returns whether it does nothing else of note."""
    tree = tree_of(*text_of(function.__code__))
    hidden = locals_of(tree).union(function.__code__.co_freevars)
    steady = (name for name in read_by(tree) - hidden if not is_assigned(function, name))
    known = {name: function.__globals__.get(name) for name in steady}
    if isinstance(tree, ast.Lambda) or any(isinstance(x, ast.Yield) for x in ast.walk(tree)):
        return False
    for statement in tree.body:
        match statement:
            case ast.Pass() | ast.Global():
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "clear"), [], [])) if (
                type(known.get(name)) in _KINDS
            ):
                yield known[name]
            case ast.Expr(value) if _is_idle(value, known):
                pass
            case ast.Assign([*targets], value) if _is_idle(value, known) and all(
                isinstance(each, ast.Name) for each in targets
            ):
                pass
            case ast.Expr(ast.Call(ast.Name(name), [], [])) if depth and isinstance(
                helper := known.get(name), FunctionType
            ):
                if not (yield from emptied_first(helper, is_assigned, depth - 1)):
                    return False
            case _:
                return False
    return True


def only_added_to(tree: Function, known: Mapping[str, object]) -> Iterator[str]:
    """The names of the lists that it uses in no other way."""
    receivers = set()
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append" | "extend"))):
                receivers.add(name)
    others = {x.id for x in ast.walk(tree) if isinstance(x, ast.Name) and x not in receivers}
    names = {each.id for each in receivers} - others - locals_of(tree)
    return (name for name in names if type(known.get(name)) is list)
