"""Makes a capsule a function again, for CPython to run."""

import ast
import collections
import copy
import dataclasses
import importlib
import linecache
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial, partialmethod
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from settled.calls.signature.kinds import CLASSES

from .capsule import DRAWS, MEMBER, READ_AS, TRAITS, Constant, Source, unpacked
from .libraries import library_object

_PLAIN_DATACLASS = partial(dataclasses.make_dataclass, eq=False)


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


def _defined(source: Source, rewrite: Callable[[Any], Any], names: dict[str, Any]) -> FunctionType:
    tree = rewrite(_WithoutImports().visit(copy.deepcopy(source.tree)))
    if isinstance(tree, ast.Lambda):
        function = eval(compile(ast.Expression(tree), _shown_file(source), "eval"), names)
    else:
        exec(compile(ast.Module([tree], []), _shown_file(source), "exec"), names)
        function = names[source.name]
    assert isinstance(function, FunctionType)
    return function


def _by_fields(self: Any, method: str, fields: list[str], other: Any) -> Any:
    """A comparison that `dataclass` has written."""
    if type(self) is not type(other):
        return NotImplemented
    return getattr(operator, method)(*([getattr(x, n) for n in fields] for x in (self, other)))


def _record_class(value: Constant, functions: list[FunctionType], made: dict[int, type]) -> Any:
    name, fields, traits = value.get("class", "Named"), value["fields"], value.get(TRAITS)
    if not traits:
        return collections.namedtuple(name, fields)
    if traits["number"] not in made:
        methods = {
            key: partialmethod(_by_fields, key, each)
            if isinstance(each, list)
            else _revived(each, functions, made)
            for key, each in traits["methods"].items()
        }
        maker: Any = collections.namedtuple if traits["is_tuple"] else _PLAIN_DATACLASS
        if not traits["is_tuple"]:
            methods |= {"_asdict": lambda self: vars(self), "__hash__": _hash_of_fields}
        made[traits["number"]] = type(name, (maker(name, fields),), methods)
    return made[traits["number"]]


def _hash_of_fields(self: Any) -> int:
    return hash(tuple(vars(self).values()))


def _revived(value: Constant, functions: list[FunctionType], classes: dict[int, type]) -> Any:
    def each(items: Any) -> Any:
        if isinstance(items, dict):
            return {name: _revived(item, functions, classes) for name, item in items.items()}
        return [_revived(item, functions, classes) for item in items]

    match value:
        case {"array": _}:
            return unpacked(value)[()]
        case dict() if MEMBER in value:
            return value[MEMBER]
        case dict() if DRAWS in value:
            kind = value[DRAWS]
            return np.random.default_rng() if kind == "Generator" else CLASSES[kind]()
        case {"method": name, "of": owner}:
            return getattr(_revived(owner, functions, classes), name, None)
        case dict() if READ_AS in value.get(TRAITS, ()):
            return _revived(value[TRAITS][READ_AS], functions, classes)
        case {"frozen": name, "given": parts}:
            arguments, keywords = each(parts)
            distribution: Any = library_object(name)
            return distribution(*arguments, **keywords)
        case {"named": items}:
            return _record_class(value, functions, classes)(*each(items))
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
        case {"class": _, "defaults": defaults}:
            made = _record_class(value, functions, classes)
            maker: Any = getattr(made, "__new__" if issubclass(made, tuple) else "__init__")
            maker.__defaults__ = tuple(each(defaults.values()))
            return made
        case {"function": number}:
            return functions[number]
        case {"library": name}:
            with suppress(ImportError, AttributeError):
                return library_object(name)
        case {"namespace": name, "attributes": attributes}:
            real = value["importable"]
            return importlib.import_module(name) if real else SimpleNamespace(**each(attributes))
    return None if isinstance(value, dict) else value


def revive(
    sources: list[Source],
    rewrite: Callable[[Any], Any] = lambda tree: tree,
    names: dict[str, Any] | None = None,
) -> FunctionType:
    """`names` are further globals, for what rewrite() adds to each function's tree."""
    functions = [_defined(source, rewrite, dict(names or {})) for source in sources]
    classes: dict[int, type] = {}
    for source, function in zip(sources, functions, strict=True):
        outside, defaults = (
            {name: _revived(value, functions, classes) for name, value in part.items()}
            for part in (source.outside, source.defaults)
        )
        function.__globals__.update(outside)
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        function.__defaults__ = tuple(defaults.pop(name) for name in positional if name in defaults)
        function.__kwdefaults__ = defaults
    return functions[0]
