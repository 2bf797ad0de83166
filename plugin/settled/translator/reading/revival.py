"""Makes a capsule a function again, for CPython to run."""

import ast
import collections
import copy
import importlib
import linecache
from contextlib import suppress
from types import FunctionType, SimpleNamespace
from typing import Any

from settled.translator.reading.capsule import Constant, Source, library_object, unpacked


class _WithoutImports(ast.NodeTransformer):
    """What they gave is in the capsule."""

    def visit_Import(self, node: ast.stmt) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import


def _shown_file(source: Source) -> str:
    """The user's own file if it still has this text. Otherwise a debugger gets the stored one."""
    lines = source.text.splitlines(keepends=True)
    linecache.checkcache(source.file)
    present = linecache.getlines(source.file)[source.line - 1 :]
    if source.text.strip("()\n") in "".join(present[: len(lines)]):
        return source.file
    name = f"{source.file} ({source.name}, as stored)"
    linecache.cache[name] = (0, None, ["\n"] * (source.line - 1) + lines, name)
    return name


def _defined(source: Source) -> FunctionType:
    tree, names = _WithoutImports().visit(copy.deepcopy(source.tree)), dict[str, Any]()
    if isinstance(tree, ast.Lambda):
        function = eval(compile(ast.Expression(tree), _shown_file(source), "eval"), names)
    else:
        exec(compile(ast.Module([tree], []), _shown_file(source), "exec"), names)
        function = names[source.name]
    assert isinstance(function, FunctionType)
    return function


def _revived(value: Constant, functions: list[FunctionType]) -> Any:
    def each(items: Any) -> Any:
        if isinstance(items, dict):
            return {name: _revived(item, functions) for name, item in items.items()}
        return [_revived(item, functions) for item in items]

    match value:
        case {"array": _}:
            return unpacked(value)[()]
        case {"named": items, "fields": fields}:
            return collections.namedtuple("Named", fields)(*each(items))
        case {"tuple": items}:
            return tuple(each(items))
        case {"list": items}:
            return each(items)
        case {"dict": items, "keys": keys}:
            return dict(zip(each(keys), each(items), strict=True))
        case {"complex": parts}:
            return complex(*parts)
        case {"range": ends}:
            return range(*ends)
        case {"class": name, "fields": fields, "defaults": defaults}:
            return collections.namedtuple(name, fields, defaults=each(defaults.values()))
        case {"function": number}:
            return functions[number]
        case {"library": name}:
            with suppress(ImportError, AttributeError):
                return library_object(name)
        case {"namespace": name, "attributes": attributes}:
            real = value["importable"]
            return importlib.import_module(name) if real else SimpleNamespace(**each(attributes))
    return None if isinstance(value, dict) else value


def revive(sources: list[Source]) -> FunctionType:
    functions = [_defined(source) for source in sources]
    for source, function in zip(sources, functions, strict=True):
        outside, defaults = (
            {name: _revived(value, functions) for name, value in part.items()}
            for part in (source.outside, source.defaults)
        )
        function.__globals__.update(outside)
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        function.__defaults__ = tuple(defaults.pop(name) for name in positional if name in defaults)
        function.__kwdefaults__ = defaults
    return functions[0]
