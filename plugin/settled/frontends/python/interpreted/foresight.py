"""What a function's text shows that a few samples may not: rare labels, and events' fields."""

import ast
import inspect
import textwrap
import tokenize
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from settled.calls.messages import COUNTED
from settled.calls.outputs.flattening import is_label, name_of
from settled.calls.signature.offers import offers_of


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Without those of the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            yield child
            yield from _statements(child)


class Foresight:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._tree: ast.AST = ast.Pass()
        bodies = [inspect.unwrap(function), *(each.function for each in offers_of(function))]
        with suppress(
            OSError, TypeError, SyntaxError, tokenize.TokenError
        ):  # it has no text of its own
            self._tree = ast.parse(textwrap.dedent(inspect.getsource(bodies[-1]))).body[0]
        self._assigned: dict[str, list[ast.expr]] = defaultdict(list)
        for node in _statements(self._tree):
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self._assigned[name].append(value)

    def labels(self) -> dict[str, set[str]]:
        """By the name of a returned string, the outputs of the constants that it can be."""
        found: dict[str, set[str]] = defaultdict(set)
        returns = [each.value for each in _statements(self._tree) if isinstance(each, ast.Return)]
        for whole in (option for each in returns if each for option in self._options(each)):
            for name, part in _parts(whole):
                for option in self._options(part):
                    match option:
                        case ast.Constant(str(text)) if is_label(text):
                            found[name].add(name + COUNTED + name_of(text))
        return found

    def fields(self, generator: str) -> dict[str, str]:
        """The keywords of its calls of `emit`, each with a type that it needs at least."""
        found: dict[str, str] = {}
        for node in ast.walk(self._tree):
            match node:
                case ast.Call(ast.Attribute(ast.Name(owner), "emit")) if owner == generator:
                    found |= {
                        each.arg: self._type(each.value) for each in node.keywords if each.arg
                    }
        return found

    def _options(self, node: ast.expr, followed: tuple[str, ...] = ()) -> Iterator[ast.expr]:
        match node:
            case ast.IfExp(_, first, second):
                options = [first, second]
            case ast.Name(name) if name not in followed:
                options, followed = self._assigned[name], (*followed, name)
            case ast.Subscript(listed) | ast.Call(ast.Attribute(_, "choice"), [listed, *_]):
                lists = self._options(listed, followed)
                options = [x for each in lists if isinstance(each, ast.List) for x in each.elts]
            case _:
                yield node
                return
        for each in options:
            yield from self._options(each, followed)

    def _type(self, node: ast.expr) -> str:
        found = "bool"
        for option in self._options(node):
            match option:
                case ast.BinOp(op=ast.Div()) | ast.Call(
                    ast.Name("float") | ast.Attribute(_, "random" | "normal" | "uniform")
                ):
                    return "float64"
                case ast.Attribute(_, "index") | ast.Call(ast.Name("int" | "len")):
                    found = "int64"
        return found


def _parts(node: ast.expr) -> list[tuple[str, ast.expr]]:
    """Of a returned value, as they will be named."""
    match node:
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return [(name_of(k.value), value) for k, value in pairs if isinstance(k, ast.Constant)]
        case ast.Tuple(items):
            return [(f"value_{place}", each) for place, each in enumerate(items)]
        case ast.Call(_, [], [_, *_] as keywords):
            return [(each.arg, each.value) for each in keywords if each.arg]
    return [("value", node)]
