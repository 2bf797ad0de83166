"""Moves numbers in their last places, as another machine's rounding would."""

import ast
import operator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from types import FunctionType
from typing import Any

import numpy as np

from settled.frontends.python.translator.reading.capsule import Source
from settled.frontends.python.translator.reading.revival import revive
from settled.frontends.python.translator.reading.trees import Function

_WATCH = "<watch>"  # no variable has such a name
_LARGEST_EXACT = 2**20  # smaller whole numbers are counts, and nobody rounds them
_ITEMS_WATCHED = 32
_ROUNDING_OPERATORS = {ast.Pow: "pow", ast.MatMult: "matmul"}
# They hand on a number as it is, and a model may test it for equality.
_EXACT = {
    *("abs", "absolute", "amax", "amin", "array", "asarray", "choice", "clip", "copy", "fabs"),
    *("float", "float64", "full", "get", "heappop", "heappushpop", "heapreplace", "item", "max"),
    *("maximum", "min", "minimum", "permutation", "pop", "popleft", "sort", "take", "where"),
}


@dataclass(frozen=True)
class Nudge:
    """By about the machine epsilon to this power. The opposite sign gives the opposite changes."""

    power: float
    sign: int

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(int(100 * self.power)))  # no tape's

    def __call__(self, value: Any) -> Any:
        if isinstance(value, tuple) and hasattr(value, "_make"):
            return value._make(map(self, value))
        if type(value) in (list, tuple):
            return type(value)(map(self, value))
        if not _is_inexact(value):
            return value
        x = np.asarray(value)
        size = 2 * self.sign * float(np.finfo(x.dtype).eps) ** self.power
        is_count = (x == np.round(x)) & (abs(x) < _LARGEST_EXACT)
        factor = 1 + size * self._random.uniform(-1, 1, x.shape)
        moved = np.where(is_count, x, x * factor).astype(x.dtype)
        return moved if isinstance(value, np.ndarray) else type(value)(moved)


def _is_inexact(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "fc"
    return isinstance(value, float | complex)


def _has_no_one_answer(name: str, items: Any) -> bool:
    """NumPy leaves these orders open."""
    if name == "argsort":
        return bool(np.unique(items).size < np.size(items))
    return name in ("partition", "argpartition")


class Endless(Exception):
    """A nudge keeps a loop from ending."""


class Watch:
    """Records the floats that a run computes, and nudges each call that could round them."""

    def __init__(self, nudge: Nudge | None = None, plain: "Watch | None" = None) -> None:
        """A nudged run needs the record of a plain one."""
        self.trail: list[tuple[object, float]] = []
        self.is_open = False  # the run has used an order that NumPy leaves open
        self._nudge, self._plain = nudge, plain
        self._rounds: dict[int, bool] = {}  # by site

    def seen(self, site: int, value: Any) -> Any:
        if isinstance(value, float):
            self.trail.append((site, value))
        elif _is_inexact(value):
            items = np.ravel(value).real
            self.trail += ((site, x) for x in items[:: 1 + items.size // _ITEMS_WATCHED].tolist())
        if self.is_endless:
            raise Endless
        return value

    @property
    def is_endless(self) -> bool:
        return bool(self._plain and len(self.trail) > 2 * len(self._plain.trail) + 1000)

    def operator(self, site: int, name: str) -> Any:
        return self.function(site, name, getattr(operator, name))

    def function(self, site: int, name: str, function: Any) -> Any:
        code = getattr(function, "__init__" if isinstance(function, type) else "__func__", function)
        is_users = isinstance(code, FunctionType) and _WATCH in code.__globals__
        return function if is_users else partial(self._call, site, name, function)

    def _call(self, site: int, name: str, function: Any, /, *given: Any, **keywords: Any) -> Any:
        owner = getattr(function, "__self__", None)
        arrays = [x for x in (owner, *given, *keywords.values()) if isinstance(x, np.ndarray)]
        nudge = self._nudge if self._plain and self._plain._rounds.get(site) else None
        if nudge:
            if isinstance(owner, np.ndarray):
                function = getattr(nudge(owner), function.__name__)
            given, keywords = nudge(given), {key: nudge(x) for key, x in keywords.items()}
        result = function(*given, **keywords)
        if self._plain:
            return self.seen(site, nudge(result) if nudge else result)
        self.is_open |= _has_no_one_answer(name, (*arrays, *given, None)[0])
        # A nudge works on copies, so it must keep away from views and from changes in place.
        parts = result if isinstance(result, tuple) else (result,)
        made = [part for part in parts if isinstance(part, np.ndarray)]
        is_new = not any(np.may_share_memory(part, x) for part in made for x in arrays)
        rounds = name not in _EXACT and any(map(_is_inexact, parts)) and is_new
        self._rounds[site] = self._rounds.get(site, True) and rounds
        return self.seen(site, result)


class _Watching(ast.NodeTransformer):
    def __init__(self) -> None:
        self._sites = count()

    def _asking(self, method: str, *arguments: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Name(_WATCH, ast.Load()), method, ast.Load())
        return ast.Call(function, [ast.Constant(next(self._sites)), *arguments], [])

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = ast.unparse(node.func).rpartition(".")[2]
        self.generic_visit(node)
        node.func = self._asking("function", ast.Constant(name), node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if name := _ROUNDING_OPERATORS.get(type(node.op)):
            function = self._asking("operator", ast.Constant(name))
            return ast.copy_location(ast.Call(function, [node.left, node.right], []), node)
        return ast.copy_location(self._asking("seen", node), node)


def watched(sources: list[Source], watch: Watch) -> FunctionType:
    """The capsule's function. It only has to show how far rounding reaches."""
    watching = _Watching()

    def rewritten(tree: Function) -> Function:
        found: Function = ast.fix_missing_locations(watching.visit(tree))
        return found

    return revive(sources, rewritten, {_WATCH: watch})
