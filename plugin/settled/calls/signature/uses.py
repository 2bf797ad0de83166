"""What a function and its helpers do with one argument, as far as their text shows."""

import ast
import builtins
import dis
import inspect
import linecache
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from settled.calls.signature.kinds import ATTRIBUTES, GeneratorKind, kind_of, kinds_named
from settled.calls.signature.offers import Offer, closed_over, offers_of

RANDOM_NAMES = ("rng", "seed", "random_state", "random_seed", "rng_seed")

_TAKING_A_SEED = [
    "RandomState",
    "Random",
    "SeedSequence",
    "seed",
    "manual_seed",
    "check_random_state",
]
_TAKING_ANYTHING = ("default_rng", "print", "isinstance", "hasattr", "str", "dict", "partial")
_LIBRARIES = ("builtins", "math", "random", "itertools", "numpy", "scipy", "pandas")
_NUMPYS_KEYWORDS = {"size", "low", "high", "p", "replace", "dtype"}
_MOST_FOR_PYTHON = {"random": 0, "choice": 1, "uniform": 2, "randint": 2}  # of arguments
_COMPUTING = ast.BinOp | ast.AugAssign | ast.Subscript | ast.Slice | ast.For | ast.comprehension
_DRAWING = set[str]().union(*ATTRIBUTES.values()) - {"sample", "index", "seed"}  # as data has those

Definition = ast.FunctionDef | ast.Lambda


class _Text(NamedTuple):
    """A function's file, and what the names around the function stand for."""

    parents: dict[ast.AST, ast.AST]
    names: Mapping[str, Any]

    def meaning(self, node: ast.AST) -> object:
        """None of the user's code runs."""
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := self.meaning(node.value)):
            return vars(owner).get(node.attr)
        return self.names.get(node.id) if isinstance(node, ast.Name) else None

    def class_around(self, node: ast.AST) -> ast.AST:
        while node in self.parents and not isinstance(node, ast.ClassDef):
            node = self.parents[node]
        return node


@lru_cache(maxsize=32)
def _parents(text: str) -> dict[ast.AST, ast.AST]:
    with suppress(SyntaxError):
        return {x: node for node in ast.walk(ast.parse(text)) for x in ast.iter_child_nodes(node)}
    return {}


def _defines(node: ast.AST, code: CodeType) -> bool:
    if not isinstance(node, Definition) or getattr(node, "name", "<lambda>") != code.co_name:
        return False
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return first == code.co_firstlineno


def _last_name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _is_librarys(callee: object) -> bool:
    """Those take a generator only under one of its usual names."""
    module = getattr(callee, "__module__", None) or type(callee).__module__
    return str(module).partition(".")[0] in _LIBRARIES


class Uses:
    def __init__(self, offer: Offer) -> None:
        self.attributes: set[str] = set()
        self.kinds: list[GeneratorKind] = []  # as annotated, defaulted or replaced; its own first
        self.in_numpys_way = False  # a method gets arguments that only NumPy's takes
        self.seeds = False  # it goes to something that wants a number as its seed
        self.receivers: set[str] = set()  # the last names of what it is passed to, but functions
        self.is_data = False
        self._seen: set[tuple[object, str]] = set()
        self._enter(offer)

    @property
    def draws(self) -> bool:
        return bool(self.attributes & _DRAWING)

    def _enter(self, offer: Offer) -> None:
        parameter, function = offer
        if (function, parameter.name) in self._seen:
            return
        self._seen.add((function, parameter.name))
        self.kinds += kinds_named(parameter.annotation)
        self.kinds += filter(None, [kind_of(parameter.default)])
        code = function.__code__
        parents = _parents("".join(linecache.getlines(code.co_filename, function.__globals__)))
        found = [node for node in parents if _defines(node, code)]
        if len(found) == 1:
            names = ChainMap(closed_over(function), function.__globals__, vars(builtins))
            self._follow(_Text(parents, names), found[0], parameter.name)
        else:
            self._read_bytecode(code, parameter.name)

    def _read_bytecode(self, code: CodeType, name: str) -> None:
        """Without its text, only the attributes of the argument itself are seen."""
        steps = (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
        for first, second in pairwise(steps):
            if first.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) and first.argval == name:
                if second.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    self.attributes.add(second.argval)
                # A dataclass's `__init__` has no text, and only stores what it gets.
                self.is_data |= not (self.draws or code.co_name == "__init__")
        for inner in code.co_consts:
            if isinstance(inner, CodeType) and name in inner.co_freevars:
                self._read_bytecode(inner, name)

    def _follow(self, text: _Text, scope: ast.AST, name: str) -> None:
        """`name` is a variable's, or is as `self.rng`."""
        if (scope, name) in self._seen:
            return
        self._seen.add((scope, name))
        for node in ast.walk(scope):
            if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) == name:
                if isinstance(node.ctx, ast.Load):
                    self._used(text, scope, node)
                elif isinstance(assignment := text.parents[node], ast.Assign):
                    self._replaced_by(text, assignment.value)
                else:
                    self.is_data |= isinstance(assignment, ast.AugAssign)

    def _replaced_by(self, text: _Text, node: ast.expr) -> None:
        match node:
            case ast.BoolOp() | ast.IfExp():
                ways = node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse)
                for each in ways:
                    self._replaced_by(text, each)
            case ast.Call():
                self.kinds += kinds_named(_last_name(node.func).replace("default_rng", "Generator"))
            case _:
                self.kinds += filter(None, [kind_of(text.meaning(node))])

    def _used(self, text: _Text, scope: ast.AST, node: ast.AST) -> None:
        match parent := text.parents[node]:
            case ast.Attribute():
                self._attribute(parent.attr, parent, text.parents[parent])
            case ast.BoolOp() | ast.IfExp() if node is not getattr(parent, "test", None):
                self._used(text, scope, parent)
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr():
                for target in parent.targets if isinstance(parent, ast.Assign) else [parent.target]:
                    if isinstance(target, ast.Name):
                        self._follow(text, scope, target.id)
                    elif isinstance(target, ast.Attribute):
                        self._follow(text, text.class_around(target), ast.unparse(target))
            case ast.Call() if node in parent.args:
                self._passed(text, parent, parent.args.index(node))
            case ast.keyword(arg=str(slot)) if isinstance(call := text.parents[parent], ast.Call):
                self._passed(text, call, slot)
            case ast.Compare():
                self.is_data |= not isinstance(parent.ops[0], ast.Is | ast.IsNot)
            case ast.UnaryOp():
                self.is_data |= not isinstance(parent.op, ast.Not)
            case _:
                self.is_data |= isinstance(parent, _COMPUTING | ast.Call)

    def _attribute(self, name: str, node: ast.AST, user: ast.AST) -> None:
        call = user if isinstance(user, ast.Call) and user.func is node else None
        if name == "index":  # a number of the generator's, and a method of a list
            self.is_data |= bool(call)
        elif name not in _DRAWING or isinstance(user, _COMPUTING | ast.Compare):
            self.is_data = True
        if not isinstance(user, _COMPUTING | ast.Compare) or name == "index":
            self.attributes.add(name)
        if call and name in _MOST_FOR_PYTHON:
            count, most = len(call.args) + len(call.keywords), _MOST_FOR_PYTHON[name]
            spelt_out = not any(isinstance(each, ast.Starred) for each in call.args)
            self.in_numpys_way |= count > most or (spelt_out and count < most)
            self.in_numpys_way |= any(each.arg in _NUMPYS_KEYWORDS for each in call.keywords)

    def _passed(self, text: _Text, call: ast.Call, slot: int | str) -> None:
        name, callee = _last_name(call.func), text.meaning(call.func)
        if not isinstance(callee, FunctionType):
            self.receivers.add(name)
        if name in _TAKING_A_SEED:
            self.seeds = True
        elif name in _TAKING_ANYTHING:
            pass
        elif callee is None:
            self._passed_by_name(text, call, slot)
        elif _is_librarys(callee):
            self.is_data |= slot not in RANDOM_NAMES
        else:
            for place, offer in enumerate(offers_of(callee)):
                if slot in (place, offer.parameter.name):
                    self._enter(offer)

    def _passed_by_name(self, text: _Text, call: ast.Call, slot: int | str) -> None:
        """To a nested function or a method, if the file has just one of that name."""
        name = _last_name(call.func)
        found = [x for x in text.parents if isinstance(x, ast.FunctionDef) and x.name == name]
        if len(found) != 1:
            self.is_data |= name in _DRAWING
            return
        given, is_method = found[0].args, isinstance(text.parents[found[0]], ast.ClassDef)
        for place, each in enumerate([*given.posonlyargs, *given.args, *given.kwonlyargs]):
            if slot in (place - is_method, each.arg):
                self._follow(text, found[0], each.arg)


class NumberUses(Uses):
    """Of what may be a trial's number. Arithmetic on it is no use in itself, as in `base + rep`."""

    def __init__(self, offer: Offer) -> None:
        self._name = offer.parameter.name
        super().__init__(offer)

    def _used(self, text: _Text, scope: ast.AST, node: ast.AST) -> None:
        match parent := text.parents[node]:
            case ast.Tuple() if isinstance(text.parents[parent], ast.Return):
                self._returned(node)
            case ast.Return() | ast.Dict():
                self._returned(node)
            case ast.BinOp() | ast.List() | ast.Tuple() | ast.Call(func=ast.Name("int")):
                self._used(text, scope, parent)
            case ast.Assign(targets=[ast.Subscript() | ast.Tuple()]):
                self._returned(node)
            case _:
                super()._used(text, scope, node)

    def _returned(self, node: ast.AST) -> None:
        self.is_data |= ast.unparse(node) not in (self._name, f"{self._name} + 1")

    def _passed(self, text: _Text, call: ast.Call, slot: int | str) -> None:
        if slot in RANDOM_NAMES or _last_name(call.func) == "default_rng":
            self.seeds = True
        else:
            super()._passed(text, call, slot)
