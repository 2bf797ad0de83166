"""The names that a piece of Python reads and binds."""

import ast
from collections.abc import Iterable
from functools import cache

Names = frozenset[str]
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> Names:
    found = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return frozenset(name.id for name in found if isinstance(name.ctx, context))


@cache
def assigned(node: ast.AST) -> Names:
    """The names that it binds in the scope that it stands in."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return frozenset([node.id])
        case ast.FunctionDef():
            return frozenset([node.name])
        case ast.Lambda():
            return frozenset()
        case ast.comprehension():
            return frozenset().union(*map(assigned, node.ifs))  # by `:=`
    return captures(node).union(*map(assigned, ast.iter_child_nodes(node)))


def captures(node: ast.AST) -> Names:
    """The name that a pattern or an `except` binds, for which there is no node."""
    if isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler) and node.name:
        return frozenset([node.name])
    return frozenset()


@cache
def read_by(node: ast.AST) -> Names:
    """The names that it reads from the scope that it stands in."""
    inner = frozenset().union(*map(read_by, ast.iter_child_nodes(node)))
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(target=ast.Name(name)):
            return inner | {name}
        case ast.Nonlocal():
            return frozenset(node.names)
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp() | ast.SetComp():
            targets = names((each.target for each in node.generators), ast.Store)
            return (inner - targets) | read_by(node.generators[0].iter)
        case ast.Lambda() | ast.FunctionDef():
            return (inner - locals_of(node)) | read_by(node.args)
    return inner


@cache
def locals_of(function: ast.FunctionDef | ast.Lambda) -> Names:
    body = function.body if isinstance(function.body, list) else [function.body]
    own = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    outer = [name for each in body if isinstance(each, ast.Nonlocal) for name in each.names]
    return frozenset(own.union(*map(assigned, body)).difference(outer, *map(_globals, body)))


def _globals(node: ast.AST) -> Names:
    """Those that it declares for the scope that it stands in."""
    if isinstance(node, ast.Global):
        return frozenset(node.names)
    inner = () if isinstance(node, ast.FunctionDef | ast.expr) else ast.iter_child_nodes(node)
    return frozenset().union(*map(_globals, inner))


def declared_global(function: ast.AST) -> Names:
    """By it, or by a function inside it."""
    found = (node for node in ast.walk(function) if isinstance(node, ast.Global))
    return frozenset(name for node in found for name in node.names)


def is_assigned_once(function: ast.AST, name: str) -> bool:
    """By one statement or as an argument, counting the functions inside it too."""
    nodes = list(ast.walk(function))
    arguments = sum(isinstance(node, ast.arg) and node.arg == name for node in nodes)
    return (
        arguments + sum(name in names([x], ast.Store) for x in nodes if isinstance(x, ast.Name)) < 2
    )


def reassigned_attributes(functions: Iterable[ast.AST]) -> Names:
    """Those that something other than a plain assignment in an `__init__` may change."""
    found = set()
    for function in functions:
        is_making = getattr(function, "name", "") in ("__init__", "__post_init__")
        for node in ast.walk(function):
            target = node.target if isinstance(node, ast.AugAssign) else None if is_making else node
            if isinstance(target, ast.Attribute) and not isinstance(target.ctx, ast.Load):
                found.add(target.attr)
    return frozenset(found)


def first_argument(function: ast.FunctionDef | ast.Lambda) -> str:
    return next((each.arg for each in (*function.args.posonlyargs, *function.args.args)), "")


def imported_by(node: ast.AST) -> list[str]:
    """The names that its `import` statements bind, each as often as it does."""
    aliases = (each for each in ast.walk(node) if isinstance(each, ast.alias))
    return [(each.asname or each.name).partition(".")[0] for each in aliases]
