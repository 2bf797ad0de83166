"""Rewrites a generator function as one that makes a closure, which gives an item at each call.

The closure keeps the number of the `yield` where it stopped. It gets back there by passing over
every other statement. Its result is the item in a tuple, or None at the end.
"""

import ast
from functools import cache

from ..places import Refusal
from ..reading.names import locals_of
from .nodes import own_nodes

ITER, STEP = "__iter__", "__step__"  # the new function's further arguments
_AT, _DONE, _GOT = "__at__", "__done__", "__got__"
_YIELDS = ast.Yield | ast.YieldFrom

_FUNCTION = f"""
def outer({ITER}, {STEP}):
    {_AT}, {_DONE} = 0, False
    if False:
        {{names}} = ()
    def resume():
        nonlocal {_AT}, {_DONE}, {{names}}
        if {_DONE}:
            return None
        {_DONE} = True
        BODY
    return resume
"""
_YIELD = f"""
if {_AT} == 0:
    {_GOT} = VALUE,
    {_AT}, {_DONE} = {{first}}, False
    return {_GOT}
{_AT} = 0
"""
_FOR = f"""
if {_AT} == 0:
    {{iterator}} = {ITER}(VALUE)
while True:
    if {_AT} == 0:
        {_GOT} = {STEP}({{iterator}})
        if {_GOT} is None:
            break
        TARGET, = {_GOT}
    BODY
"""
_WHILE = f"while {_AT} != 0 or VALUE:\n    BODY"
_IF = f"if {{first}} <= {_AT} <= {{last}} or {_AT} == 0 and VALUE:\n    BODY\nelse:\n    OTHER"
_UNLESS_PASSED = f"if {_AT} == 0 or {{first}} <= {_AT} <= {{last}}:\n    BODY"

Part = ast.expr | list[ast.stmt]


class _Filling(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Part]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Part:
        return self._parts.get(node.id, node)

    def visit_Expr(self, node: ast.Expr) -> Part:
        return self._parts[ast.unparse(node)] or [ast.copy_location(ast.Pass(), node)]


def _filled(template: str, at: ast.stmt, **parts: Part) -> list[ast.stmt]:
    for node in ast.walk(tree := ast.parse(template)):
        ast.copy_location(node, at)
    _Filling(parts).visit(tree)
    return tree.body


class _Rewriting:
    def __init__(self) -> None:
        self.iterators: list[str] = []
        self._yields = 0

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [new for each in body for new in self._guarded(each)]

    def _guarded(self, node: ast.stmt) -> list[ast.stmt]:
        first = self._yields + 1
        body = self._statement(node)
        text = _UNLESS_PASSED if self._yields >= first else f"if {_AT} == 0:\n    BODY"
        return _filled(text.format(first=first, last=self._yields), node, BODY=body)

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        first = self._yields + 1
        match node:
            case _ if not own_nodes(node, _YIELDS):
                return [node]
            case ast.Expr(ast.Yield(value)):
                self._yields += 1
                given = value or ast.copy_location(ast.Constant(None), node)
                return _filled(_YIELD.format(first=first), node, VALUE=given)
            case ast.Expr(ast.YieldFrom(value)):
                loop = _filled("for __item__ in VALUE: __item__ = 0", node, VALUE=value)[0]
                assert isinstance(loop, ast.For)
                item = ast.copy_location(ast.Name("__item__", ast.Load()), node)
                loop.body = [ast.copy_location(ast.Expr(ast.Yield(item)), node)]
                return self._statement(loop)
            case ast.If():
                body = self.block(node.body)
                text = _IF.format(first=first, last=self._yields)
                return _filled(
                    text, node, VALUE=node.test, BODY=body, OTHER=self.block(node.orelse)
                )
            case ast.While(orelse=[]):
                return _filled(_WHILE, node, VALUE=node.test, BODY=self.block(node.body))
            case ast.For(orelse=[]):
                self.iterators.append(iterator := f"__iterator_{len(self.iterators)}__")
                text, body = _FOR.format(iterator=iterator), self.block(node.body)
                return _filled(text, node, VALUE=node.iter, TARGET=node.target, BODY=body)
        raise Refusal("a generator that is kept can `yield` only inside `if`, `while` and `for`.")


@cache
def resumable(function: ast.FunctionDef) -> ast.FunctionDef:
    """Its locals include the function's arguments."""
    if any(getattr(each, "value", None) for each in own_nodes(function, ast.Return)):
        raise Refusal("a generator that is kept cannot return a value.")
    declared = [each for each in function.body if isinstance(each, ast.Global | ast.Nonlocal)]
    body = (rewriting := _Rewriting()).block([x for x in function.body if x not in declared])
    names = ", ".join([*sorted(locals_of(function)), *rewriting.iterators, "__unused__"])
    (made,) = _filled(_FUNCTION.format(names=names), function, BODY=[*declared, *body])
    assert isinstance(made, ast.FunctionDef)
    made.args.kwonlyargs = [each for each in ast.walk(function.args) if isinstance(each, ast.arg)]
    made.args.kw_defaults = [None] * len(made.args.kwonlyargs)
    return made
