"""From clang's syntax tree of the model."""

import json
from collections.abc import Iterator
from typing import Any

from settled.checks.pilot.diagnostics import ask
from settled.checks.pilot.expressions import ASSIGNMENTS
from settled.engines.native.compiling.cxx import Compiler
from settled.engines.native.compiling.program import Place, Program

Node = dict[str, Any]

_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl")
_CALLS = ("CallExpr", "CXXMemberCallExpr", "CXXOperatorCallExpr")
_CONSTRUCTIONS = ("CXXConstructExpr", "CXXTemporaryObjectExpr")
_WRAPPERS = ("ImplicitCastExpr", "ParenExpr", "MaterializeTemporaryExpr")
_ORDERED = {"&&", "||", ",", "<<", ">>", "[]", ".*", "->*", *ASSIGNMENTS}  # in C++17


def _trees(dump: str) -> Iterator[Node]:
    last = Place("", 0)

    def placed(node: Node) -> Node:
        """A location leaves out what it shares with the one before it."""
        nonlocal last
        if "offset" in node:
            file = node.get("presumedFile") or node.get("file") or last.file
            line = node["line"] - 1 if "line" in node else last.line  # files begin with a #line
            node["place"] = last = Place(file, line)
        return node

    decoder = json.JSONDecoder(object_hook=placed)
    while dump := dump.lstrip():
        tree, end = decoder.raw_decode(dump)
        dump = dump[end:]
        yield tree


def _children(node: Node) -> list[Node]:
    return [child for child in node.get("inner", ()) if "kind" in child]


def _all_under(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += _children(node)


def _bare(node: Node) -> Node:
    return _bare(node["inner"][0]) if node["kind"] in _WRAPPERS else node


def _names_of(function: Node) -> set[str]:
    """What calls refer to it by. A construction gives only the signature."""
    if function["kind"] == "CXXConstructorDecl":
        return {function["type"]["qualType"]}
    return {function["id"], function.get("previousDecl") or function["id"]}


def _open_operands(node: Node) -> list[Node]:
    kind, children = node["kind"], _children(node)
    if kind == "CXXOperatorCallExpr":
        sign = _bare(children[0]).get("referencedDecl", {}).get("name", "").removeprefix("operator")
        return [] if sign in _ORDERED else children[2 if sign == "()" else 1 :]
    if kind in _CALLS:
        return children[1:]
    if kind in _CONSTRUCTIONS:
        return [] if node.get("list") else children
    return children if kind == "BinaryOperator" and node["opcode"] not in _ORDERED else []


class _Drawing:
    """Knows which of the model's functions draw, themselves or through others."""

    def __init__(self, functions: list[Node]) -> None:
        self._own = {name for function in functions for name in _names_of(function)}
        self._drawing: set[str] = set()
        while more := {
            name
            for function in functions
            if not _names_of(function) <= self._drawing
            and any(map(self.draws, _children(function)))
            for name in _names_of(function)
        }:
            self._drawing |= more

    def draws(self, node: Node) -> bool:
        """Whether running it may."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            if self._calls_a_draw(node):
                return True
            if node["kind"] == "LambdaExpr":
                waiting += _children(node)[1:-1]  # the captures, between its class and its body
            elif node["kind"] not in _FUNCTIONS:
                waiting += _children(node)
        return False

    def _calls_a_draw(self, node: Node) -> bool:
        if node["kind"] in _CONSTRUCTIONS:
            return node.get("ctorType", {}).get("qualType") in self._drawing
        if node["kind"] not in _CALLS:
            return False
        callee, *arguments = map(_bare, _children(node))
        name = callee.get("referencedMemberDecl") or callee.get("referencedDecl", {}).get("id")
        if name in self._own:
            return name in self._drawing
        owners = (owner["type"]["qualType"] for owner in _children(callee) if "type" in owner)
        # The engine calls the lambdas that it is handed, as in a team's loops.
        bodies = (_children(each)[-1] for each in arguments if each["kind"] == "LambdaExpr")
        return any("settled::Draws<" in owner for owner in owners) or any(map(self.draws, bodies))


def unordered_draws(program: Program, compiler: Compiler) -> Iterator[Place]:
    dump = ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=vocabulary::model"]
    trees = _trees(ask(program, compiler, "-fsyntax-only", *dump).stdout)
    nodes = [node for tree in trees for node in _all_under(tree)]
    drawing = _Drawing([node for node in nodes if node["kind"] in _FUNCTIONS])
    for node in nodes:
        if len(operands := _open_operands(node)) > 1 and sum(map(drawing.draws, operands)) > 1:
            begin = node["range"]["begin"]
            yield begin.get("expansionLoc", begin)["place"]
