"""The syntax that does not compile."""

import ast
from typing import NoReturn

from ..places import Unsupported

_NAMES = {
    "`except*`": ("TryStar",),
    "`async`": ("AsyncFunctionDef", "AsyncFor", "AsyncWith", "Await"),
    "`yield` within a statement": ("Yield", "YieldFrom"),
    "`class`": ("ClassDef",),
    "`type`": ("TypeAlias",),
    "`bytes`": ("Constant",),
}


def refuse_syntax(node: ast.AST) -> NoReturn:
    names = (name for name, kinds in _NAMES.items() if type(node).__name__ in kinds)
    raise Unsupported(f"{next(names, 'this syntax')} is not supported.")
