"""Makes a capsule a function again, for CPython to run."""

import ast
import builtins
import collections
import copy
import dataclasses
import importlib
import linecache
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, partialmethod
from types import CellType, CodeType, FunctionType, SimpleNamespace, new_class
from typing import Any

import numpy as np

from settled.calls.signature.kinds import CLASSES

from .capsule import (
    DRAWS,
    MEMBER,
    READ_AS,
    SCRATCH,
    THING,
    TRAITS,
    UNREAD,
    Constant,
    Source,
    unpacked,
    with_objects,
)
from .libraries import library_object
from .members import ENUM_BASES

GIVEN = "its given objects"  # of a revived function: the arguments that its capsule holds
# Not an installed module: a replay redirects the draws of the user's classes alone.
_USERS_MODULE = "your_model"
_PLAIN_DATACLASS = partial(dataclasses.make_dataclass, eq=False)


class _Detaching(ast.NodeTransformer):
    """From its module and its class. The globals that functions share become cells."""

    def __init__(self, source: Source) -> None:
        given = source.tree.args
        self._first = [each.arg for each in (*given.posonlyargs, *given.args)[:1]]
        self._shared = source.shared

    def visit_Import(self, node: ast.stmt) -> ast.AST:
        """What it gave is in the capsule."""
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global) -> ast.AST:
        return ast.copy_location(ast.Nonlocal(node.names), node) if self._shared else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not node.args and getattr(node.func, "id", "") == "super":
            node.args = [ast.Name(name, ast.Load()) for name in ("__class__", *self._first)]
        return ast.fix_missing_locations(self.generic_visit(node))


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


def _inner(code: CodeType) -> CodeType:
    return [each for each in code.co_consts if isinstance(each, CodeType)][-1]


def _code(source: Source, rewrite: Callable[[Any], Any]) -> CodeType:
    tree = rewrite(_Detaching(source).visit(copy.deepcopy(source.tree)))
    name = getattr(tree, "name", None)
    own = f"global {name}" if name and name not in source.shared else "pass"
    module: Any = ast.parse(f"def around({', '.join(source.shared)}): {own}")
    module.body[0].body.append(tree if name else ast.copy_location(ast.Expr(tree), tree))
    if name:
        tree.decorator_list = []
    code = _inner(_inner(compile(module, _shown_file(source), "exec")))
    return code.replace(co_qualname=source.name)


def _by_fields(self: Any, method: str, fields: list[str], other: Any) -> Any:
    """A comparison that `dataclass` has written."""
    if type(self) is not type(other):
        return NotImplemented
    return getattr(operator, method)(*([getattr(x, n) for n in fields] for x in (self, other)))


def _hash_of_fields(self: Any) -> int:
    return hash(tuple(vars(self).values()))


class _Revival:
    def __init__(self, sources: list[Source], functions: list[FunctionType]) -> None:
        self._table, self._functions = sources[0].things, functions
        self._records: dict[int, type] = {}
        self._things: dict[int, Any] = {}
        self._scratch: dict[int, Any] = {}

    def each(self, items: Any) -> Any:
        if isinstance(items, dict):
            return {name: self.value(item) for name, item in items.items()}
        return [self.value(item) for item in items]

    def _record_class(self, value: Constant) -> Any:
        """Of a capsule without objects."""
        name, fields, traits = value.get("class", "Named"), value["fields"], value.get(TRAITS)
        if not traits:
            return collections.namedtuple(name, fields)
        if traits["number"] not in self._records:
            methods = {
                key: partialmethod(_by_fields, key, x) if isinstance(x, list) else self.value(x)
                for key, x in traits["methods"].items()
            }
            methods["__module__"] = _USERS_MODULE
            maker: Any = collections.namedtuple if traits["is_tuple"] else _PLAIN_DATACLASS
            if not traits["is_tuple"]:
                methods |= {"_asdict": lambda self: vars(self), "__hash__": _hash_of_fields}
            self._records[traits["number"]] = type(name, (maker(name, fields),), methods)
        return self._records[traits["number"]]

    def _bare_class(self, thing: Constant, bases: list[type]) -> Any:
        name, fields = thing["type"], thing["fields"]
        if "enum" in thing:
            held = {item["name"]: self.value(item["value"]) for item in thing["items"]}
            members = {alias: held[own] for alias, own in thing["names"].items()}
            every = (*bases, *ENUM_BASES[thing["enum"]])
            return new_class(name, every, exec_body=lambda body: body.update(members))
        if thing["is_tuple"] and not any(issubclass(base, tuple) for base in bases):
            return type(name, (*bases, collections.namedtuple(name, fields)), {})
        bases += (vars(builtins)[each] for each in thing["raises_as"])
        if fields and not thing["is_tuple"]:
            return _PLAIN_DATACLASS(name, fields, bases=tuple(bases), init=False)
        return type(name, tuple(bases), {})

    def _class(self, number: int, thing: Constant) -> None:
        bases = self.each(thing["bases"])
        if number in self._things:  # a member of a base has led to it
            return
        self._things[number] = cls = self._bare_class(thing, bases)
        cls.__module__ = _USERS_MODULE
        if thing["is_tuple"] and "record" in thing:
            cls.__new__.__defaults__ = tuple(self.each(thing["record"]["defaults"].values()))
        for item in thing.get("items", ()):
            own = {name: x for name, x in item.items() if name not in ("name", "value")}
            vars(cls[item["name"]]).update(self.each(own))
        for name, member in (dict.fromkeys(thing.get(UNREAD, ())) | thing["members"]).items():
            setattr(cls, name, self.value(member))

    def _thing(self, number: int) -> None:
        """It is known before its parts are made, as they may lead back to it."""
        made: Any
        match thing := self._table[number]:
            case {"type": _}:
                self._class(number, thing)
            case {"object": link, "attributes": attributes}:
                made = object.__new__(self.value(link))
                if self._things.setdefault(number, made) is made:
                    vars(made).update(dict.fromkeys(thing.get(UNREAD, ())) | self.each(attributes))
            case {"list": items}:
                self._things[number] = made = []
                made += self.each(items)
            case {"dict": items, "keys": keys}:
                made = collections.defaultdict() if "factory" in thing else {}
                self._things[number] = made
                if "factory" in thing:
                    made.default_factory = self.value(thing["factory"])
                made.update(zip(self.each(keys), self.each(items), strict=True))
            case {"set": items, "is_frozen": is_frozen}:
                self._things[number] = (frozenset if is_frozen else set)(self.each(items))
            case {"deque": items, "most": most}:
                self._things[number] = collections.deque(self.each(items), most)

    def value(self, value: Constant) -> Any:
        each = self.each
        match value:
            case {"array": _}:
                return unpacked(value)[()]
            case dict() if SCRATCH in value:
                return self._scratch.setdefault(value[SCRATCH], vars(builtins)[value["of"]]())
            case dict() if THING in value:
                if value[THING] not in self._things:
                    self._thing(value[THING])
                return self._things[value[THING]]
            case dict() if MEMBER in value and "of" in value:
                return getattr(self.value(value["of"]), value[MEMBER], None)
            case dict() if MEMBER in value:
                return value[MEMBER]
            case dict() if DRAWS in value:
                kind = value[DRAWS]
                return np.random.default_rng() if kind == "Generator" else CLASSES[kind]()
            case {"method": name, "of": owner}:
                return getattr(self.value(owner), name, None)
            case {"how": how, "does": functions}:
                return vars(builtins)[how](*each(functions))
            case dict() if READ_AS in value.get(TRAITS, ()):
                return self.value(value[TRAITS][READ_AS])
            case {"frozen": name, "given": parts}:
                arguments, keywords = each(parts)
                distribution: Any = library_object(name)
                return distribution(*arguments, **keywords)
            case {"named": items, "of": link}:
                return tuple.__new__(self.value(link), each(items))
            case {"named": items}:
                return self._record_class(value)(*each(items))
            case {"tuple": items}:
                return tuple(each(items))
            case {"list": items}:
                return each(items)
            case {"dict": items, "keys": keys}:
                entries = dict(zip(each(keys), each(items), strict=True))
                return collections.Counter(entries) if TRAITS in value else entries
            case {"cached": function}:
                return cache(self.value(function))
            case {"partial": parts}:
                function, arguments, keywords = each(parts)
                return partial(function, *arguments, **keywords)
            case {"complex": parts}:
                return complex(*parts)
            case {"range": ends}:
                return range(*ends)
            case {"class": _, "defaults": defaults}:
                made = self._record_class(value)
                maker: Any = getattr(made, "__new__" if issubclass(made, tuple) else "__init__")
                maker.__defaults__ = tuple(each(defaults.values()))
                return made
            case {"function": number}:
                return self._functions[number]
            case {"library": name}:
                with suppress(ImportError, AttributeError):
                    return library_object(name)
            case {"namespace": name, "attributes": attributes}:
                real = value["importable"]
                return (
                    importlib.import_module(name) if real else SimpleNamespace(**each(attributes))
                )
        return None if isinstance(value, dict) else value


def revive(
    sources: list[Source],
    rewrite: Callable[[Any], Any] = lambda tree: tree,
    names: dict[str, Any] | None = None,
) -> FunctionType:
    """`names` are further globals, for what rewrite() adds to each function's tree."""
    sources, cells = with_objects(sources), collections.defaultdict[object, CellType](CellType)
    functions = []
    for source in sources:
        code = _code(source, rewrite)
        closure = tuple(cells[source.module, name] for name in code.co_freevars)
        functions.append(
            FunctionType(code, {"__builtins__": builtins, **(names or {})}, closure=closure)
        )
    revival = _Revival(sources, functions)
    # From the last, so that a `__hash__` is ready before a dict that needs it.
    for source, function in reversed(list(zip(sources, functions, strict=True))):
        outside, defaults = revival.each(source.outside), revival.each(source.defaults)
        function.__globals__.update(outside)
        for name in outside.keys() & source.shared:
            cells[source.module, name].cell_contents = outside[name]
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        function.__defaults__ = tuple(defaults.pop(name) for name in positional if name in defaults)
        function.__kwdefaults__ = defaults
    vars(functions[0])[GIVEN] = revival.each(sources[0].given)
    return functions[0]
