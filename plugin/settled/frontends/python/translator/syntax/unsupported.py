"""The syntax that a model cannot have, and what to write instead."""

import ast
from typing import NoReturn

from ..places import Refusal

_NO_HANDLERS = "`try` is not supported. Test the condition with `if`; an error fails the chunk."
_NO_ASYNC = "`async` and `await` are not supported. Use plain functions and loops."

WAYS_OUT = {
    "Try": _NO_HANDLERS,
    "TryStar": _NO_HANDLERS,
    "AsyncFunctionDef": _NO_ASYNC,
    "AsyncFor": _NO_ASYNC,
    "AsyncWith": _NO_ASYNC,
    "Await": _NO_ASYNC,
    "Yield": "nothing is sent to a chain. Write `yield outputs` as a statement of its own.",
    "YieldFrom": "`yield from` is not supported. Fill a list and return it, or yield in a loop.",
    "ClassDef": (
        "a class cannot be defined here. Define a NamedTuple outside the model, and write its "
        "methods as functions."
    ),
    "Match": "`match` is not supported. Use `if` and `elif`.",
    "Global": "samples run in no fixed order, so they cannot share a variable. Return the value.",
    "Delete": (
        "`del` is not supported. For a variable, leave it out. Write `items.pop(i)` for a list's "
        "item, `items = items[:i] + items[j:]` for a slice, and `d = {k: d[k] for k in d if k != "
        "key}` for a dict's entry."
    ),
    "TypeAlias": "`type` is not supported inside a model. Move it outside the function.",
    "Starred": "`*` works only in a call, a list or a tuple. Write the items out.",
    "Constant": "bytes are not supported. Use integers.",
}


def refuse_syntax(node: ast.AST) -> NoReturn:
    general = "this syntax is not supported. Use plain assignments, `if`, `for` and `while`."
    raise Refusal(WAYS_OUT.get(type(node).__name__, general))
