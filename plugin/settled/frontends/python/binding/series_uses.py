"""Whether a function would compute the same from a pandas Series as from its plain array.

With the labels 0, 1, ... the two agree in arithmetic, sums and look-ups. They differ in `std`,
`var` and `in`, and once items are picked out, since those keep their labels. A use that is not
known to agree counts as one that differs.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress
from enum import IntEnum

import numpy as np

from settled.errors import SettledError
from settled.frontends.python.translator.places import Refusal
from settled.frontends.python.translator.reading.capsule import Source
from settled.frontends.python.translator.reading.libraries import library_object

_SIZES = {"shape", "size", "ndim", "dtype"}
_REDUCTIONS = {"sum", "mean", "prod", "min", "max", "any", "all", "argmin", "argmax", "dot"}
_KEEP_LABELS = {"copy", "astype", "cumsum", "cumprod", "clip", "round", "abs"}
_DROP_LABELS = {
    *_REDUCTIONS,
    *("len", "zip", "enumerate", "list", "tuple", "sorted", "array", "asarray", "where", "sort"),
    *("std", "var", "median", "quantile", "percentile", "average", "searchsorted", "interp"),
    *("concatenate", "diff", "outer", "zeros_like", "ones_like", "count_nonzero"),
}


class _Labels(IntEnum):
    NONE = 0
    POSITIONS = 1
    ANY = 2


class _Differs(Exception):
    def __init__(self, node: ast.expr) -> None:
        self.node = node


class _Uses:
    """Follows each name through the whole function at once, whatever the order of its lines."""

    def __init__(self, source: Source, series: Mapping[str, bool], rng: str | None) -> None:
        self._source, self._rng = source, rng
        self.labels = {n: _Labels.ANY if own else _Labels.POSITIONS for n, own in series.items()}
        nodes = list(ast.walk(source.tree))
        self._stores = [n for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
        self._origins: dict[ast.AST, ast.expr] = {}  # what a target is given
        for node in nodes:
            match node:
                case ast.Assign([target], origin) | ast.For(target, origin):
                    self._origins[target] = origin
                case ast.comprehension(target, origin):
                    self._origins[target] = origin

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef() | ast.Lambda() if node is not self._source.tree:
                for each in ast.walk(node):
                    if isinstance(each, ast.Name) and self._of(each):
                        raise _Differs(each)
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, self._of(value))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._of(value))
            case ast.AugAssign(target, _, value):
                self._assign(target, self._aligned(value, [target, value]))
            case ast.expr():
                self._of(node)
            case _:
                if isinstance(node, ast.For | ast.comprehension):
                    holds_series = self._of(node.iter) is _Labels.ANY
                    self._assign(node.target, _Labels.ANY if holds_series else _Labels.NONE)
                for child in ast.iter_child_nodes(node):
                    self.visit(child)

    def _assign(self, target: ast.expr, labels: _Labels) -> None:
        match target:
            case ast.Name(name):
                self.labels[name] = max(self._of(target), labels)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, labels)
            case _ if self._of(target) or labels:
                raise _Differs(target)

    def _of(self, node: ast.expr) -> _Labels:
        match node:
            case ast.Name(name):
                return self.labels.get(name, _Labels.NONE)
            case ast.Attribute(value, name):
                if self._of(value) and name not in _SIZES:
                    raise _Differs(node)
                return _Labels.NONE
            case ast.Subscript(value, index):
                self._of(index)
                if (labels := self._of(value)) is _Labels.ANY:
                    raise _Differs(node)
                return _Labels.ANY if labels and not self._is_number(index) else _Labels.NONE
            case ast.BinOp(left, operator, right):
                labels = self._aligned(node, [left, right])
                return _Labels.NONE if isinstance(operator, ast.MatMult) else labels
            case ast.UnaryOp(_, operand):
                return self._of(operand)
            case ast.Compare(left, operators, others):
                labels = self._aligned(node, [left, *others])
                if labels and any(isinstance(each, ast.In | ast.NotIn) for each in operators):
                    raise _Differs(node)
                return labels
            case ast.NamedExpr(target, value):
                self._assign(target, self._of(value))
                return self._of(value)
            case ast.Call():
                return self._of_call(node)
            case ast.Lambda():
                self.visit(node)
                return _Labels.NONE
        children = list(ast.iter_child_nodes(node))
        for child in children:
            if not isinstance(child, ast.expr):
                self.visit(child)
        inside = [self._of(child) for child in children if isinstance(child, ast.expr)]
        return _Labels.ANY if any(inside) else _Labels.NONE

    def _aligned(self, node: ast.expr, operands: list[ast.expr]) -> _Labels:
        """pandas pairs the items of two Series by their labels."""
        found = [labels for labels in map(self._of, operands) if labels]
        if len(found) > 1 and _Labels.ANY in found:
            raise _Differs(node)
        return max(found, default=_Labels.NONE)

    def _of_call(self, call: ast.Call) -> _Labels:
        given = [*call.args, *(each.value for each in call.keywords)]
        if isinstance(call.func, ast.Attribute) and self._of(call.func.value):
            labels = self._aligned(call, [call.func.value, *given])
            if call.func.attr not in _REDUCTIONS | _KEEP_LABELS:
                raise _Differs(call)
            return labels if call.func.attr in _KEEP_LABELS else _Labels.NONE
        labels = self._aligned(call, given)
        if not labels or self._is_draw(call):
            return _Labels.NONE
        if (name := self._library_name(call.func)) is None or name.startswith("random."):
            raise _Differs(call)
        if (last := name.rpartition(".")[2]) in _DROP_LABELS or name.startswith("math."):
            return _Labels.NONE
        with suppress(ImportError, AttributeError):
            if last in _KEEP_LABELS or isinstance(library_object(name), np.ufunc):
                return labels
        return _Labels.ANY

    def _library_name(self, node: ast.expr) -> str | None:
        first, *rest = ast.unparse(node).split(".")
        found = self._source.outside.get(first)
        for name in rest:
            found = found.get("attributes", {}).get(name) if isinstance(found, dict) else None
        return found.get("library") if isinstance(found, dict) else None

    def _is_draw(self, call: ast.Call) -> bool:
        is_numpys = (self._library_name(call.func) or "").startswith("numpy.random.")
        return is_numpys or ast.unparse(call.func).startswith(f"{self._rng}.")

    def _is_number(self, node: ast.expr, seen: frozenset[str] = frozenset()) -> bool:
        """Or a range of numbers, of which a loop's variable takes one at a time."""
        match node:
            case ast.Constant(int()):
                return True
            case ast.BinOp(left, _, right):
                return self._is_number(left, seen) and self._is_number(right, seen)
            case ast.Call(ast.Name("int" | "len")):
                return True
            case ast.Call(ast.Name("range")):
                return bool(seen)
            case ast.Call(ast.Attribute(_, "integers" | "parallel"), given, []):
                return len(given) < 3 and all(self._is_number(each, seen) for each in given)
            case ast.Name(name) if name not in seen:
                origins = [self._origins.get(each) for each in self._stores if each.id == name]
                return bool(origins) and all(
                    each and self._is_number(each, seen | {name}) for each in origins
                )
        return False


def refuse_telling_uses(source: Source, series: Mapping[str, bool], rng: str | None) -> None:
    """`series` says of each argument that came as one whether its labels are not 0, 1, ...

    `rng` is the argument that takes one of NumPy's generators.
    """
    names = ", ".join(f"`{name}`" for name in sorted(series))
    if not source.tree.args.args:  # a decorator's wrapper, which passes on what it gets
        raise SettledError(f"{names} came as a pandas Series.")
    uses, before = _Uses(source, series, rng), None
    try:
        while uses.labels != before:
            before = dict(uses.labels)
            uses.visit(source.tree)
    except _Differs as differs:
        text = ast.unparse(differs.node)
        reason = f"{names} came as a Series, for which `{text}` may differ from an array's."
        raise Refusal(reason).at(source.place(differs.node)) from None
