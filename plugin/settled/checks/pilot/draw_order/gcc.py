"""From g++'s GIMPLE, in which an expression is a run of steps that are joined by temporaries.

Each temporary is followed to the draws that went into it. A step that joins two temporaries with
different draws in them is an expression with two operands that draw.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from settled.checks.pilot.diagnostics import ask
from settled.checks.pilot.expressions import ASSIGNMENTS
from settled.engines.native.compiling.cxx import Compiler
from settled.engines.native.compiling.program import Place, Program

_HEADING = re.compile(r"^;; Function (.*) \((\S+), funcdef_no=\d+, decl_uid=(\d+).*$", re.MULTILINE)
_STEP = re.compile(r"^ *(?:\[(.*?):(\d+):\d+[^\]]*\] )?gimple_(assign|call|cond) <(.*)>", re.M)
_TEMPORARY = re.compile(r"(?<![\w.>])(?:_\d+|(?:D|iftmp|retval)\.\d+)(?!\d)")
_BINDING = re.compile(r"\[value-expr: (.*)\]")  # as in `auto [x, y]`, whose object has no name
_GENERATOR = "settled::Sfc32::next"
_ORDERED_OPERATIONS = ("lshift_expr", "rshift_expr", "pointer_plus_expr")
_ASSIGNMENTS = tuple(f"operator{sign}" for sign in ASSIGNMENTS)

Draws = frozenset[int]  # by the numbers of their steps


class _Step(NamedTuple):
    place: Place
    kind: str
    operation: str  # in a call, the callee's number
    result: str
    operands: list[str]


class _Function(NamedTuple):
    name: str
    steps: list[_Step]
    bindings: set[str]


def _functions(dump: str, program: Program) -> dict[str, _Function]:
    """By g++'s numbers for them."""
    _, *parts = _HEADING.split(dump)
    names, symbols, numbers, bodies = (parts[first::4] for first in range(4))
    # A constructor is called as C1, which is another name for the C2 that holds its code.
    aliased = {symbol.replace("C2", "C1"): n for symbol, n in zip(symbols, numbers, strict=True)}
    # A file's name may hold anything, and operands have locations too.
    location = re.compile(rf"\[({'|'.join(map(re.escape, program.origins.values()))}):[^\]]*\] ")
    functions = {}
    for name, number, body in zip(names, numbers, bodies, strict=True):
        steps = []
        for file, line, kind, fields in _STEP.findall(body):
            operation, *operands = location.sub("", fields).split(", ")
            if kind == "call":
                symbol, _, callee = operation.rpartition("D.")
                operation = aliased.get(symbol.replace("C2", "C1"), callee)
            result = "" if kind == "cond" else operands.pop(0)
            steps.append(_Step(Place(file, int(line or 0)), kind, operation, result, operands))
        bindings = {each for text in _BINDING.findall(body) for each in _TEMPORARY.findall(text)}
        functions[number] = _Function(name, steps, bindings)
    return functions


def _drawing(functions: dict[str, _Function]) -> set[str]:
    callers = defaultdict(set)
    for number, function in functions.items():
        for step in function.steps:
            callers[step.operation].add(number)
    found = {number for number, function in functions.items() if function.name == _GENERATOR}
    while more := {caller for number in found for caller in callers[number]} - found:
        found |= more
    return found


def _is_open(step: _Step, first: Draws, second: Draws, functions: dict[str, _Function]) -> bool:
    if not (first and second and first.isdisjoint(second)):
        return False
    if step.kind != "call":
        return step.operation not in _ORDERED_OPERATIONS
    # Braces and a method's object look like any arguments here. Where C++ lets it, and only there,
    # g++ on x86 takes those from the right; other compilers take them from the left.
    callee = functions.get(step.operation)
    return min(second) < min(first) and not (callee and callee.name.endswith(_ASSIGNMENTS))


def _unordered_in(
    function: _Function, functions: dict[str, _Function], drawing: set[str]
) -> Iterator[Place]:
    held: dict[str, Draws] = defaultdict(frozenset)
    joins: list[tuple[Place, Draws, Draws]] = []
    targets: list[Draws] = []  # those that chose where a value is stored
    condition: Draws = frozenset()

    def draws_in(text: str) -> Draws:
        names = set(_TEMPORARY.findall(text)) - function.bindings
        return frozenset().union(*(held[name] for name in names))

    for number, step in enumerate(function.steps):
        operands = list(map(draws_in, step.operands))
        pairs = combinations(operands, 2)
        joins += [(step.place, *pair) for pair in pairs if _is_open(step, *pair, functions)]
        draws = frozenset({number} if step.operation in drawing else ()).union(*operands)
        result = step.result
        if step.kind == "call" and result == "NULL" and step.operands:
            result = step.operands[0].partition("&")[2]  # the object of a constructor
        if step.kind == "cond":
            condition = draws
        elif temporary := _TEMPORARY.match(result):
            held[temporary[0]] |= draws | condition if result.startswith("iftmp") else draws
        else:
            targets.append(draws_in(result))
    for place, first, second in joins:
        # In `counts[draw] += draw`, C++17 takes the right side first.
        if not any((first <= target) != (second <= target) for target in targets):
            yield place


def unordered_draws(program: Program, compiler: Compiler) -> Iterator[Place]:
    dump = "-fdump-tree-cfg-raw-asmname-uid-lineno=stdout"
    functions = _functions(ask(program, compiler, "-S", "-O0", dump).stdout, program)
    drawing, files = _drawing(functions), set(program.origins.values())
    for number in drawing:
        places = _unordered_in(functions[number], functions, drawing)
        yield from (place for place in places if place.file in files)
