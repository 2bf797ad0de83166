"""What a function's bytecode names, and what it does."""

import dis
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from types import CodeType
from typing import Any, NamedTuple

Chain = tuple[str, ...]  # a variable, and the attributes that are taken of it in turn

_GLOBALS = ("LOAD_GLOBAL", "LOAD_NAME", "DELETE_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
_LOCALS = ("LOAD_FAST", "LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
_PADDING = ("NOP", "EXTENDED_ARG")
_ANY_GLOBAL = {"globals", "exec", "f_globals", "__globals__", "__main__"}
# The method of a DataFrame or of a neural network is another matter.
_EVALS = {("eval",), ("builtins", "eval"), ("pandas", "eval"), ("pd", "eval")}
_DESCRIPTIONS = {"__doc__", "getdoc", "__annotations__", "get_type_hints", "signature"}
# pandas' queries and statsmodels' formulas look these up in the function that calls them.
_IN_QUERY, _IN_FORMULA = re.compile(r"@(\w+)"), re.compile(r"\w+(?=[.(])|\w+(?=[^(]*\))")


class Import(NamedTuple):
    """A statement in a function, for one of the variables that it binds."""

    module: str
    names: tuple[str, ...]
    level: int
    attributes: Chain  # that lead from what __import__ returns to the variable's value
    variable: str


class Uses(NamedTuple):
    """Of a function, with the functions and classes that it defines."""

    globals: list[Chain]
    locals: list[Chain]
    imports: list[Import]
    texts: list[str]
    takes_any_global: bool
    reads_descriptions: bool  # docstrings or annotations


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _PADDING]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _nested(inner)


def _chains(steps: list[dis.Instruction], loads: tuple[str, ...]) -> Iterator[Chain]:
    for place, step in enumerate(steps):
        if step.opname.startswith(loads):
            later = (steps[at] for at in range(place + 1, len(steps)))
            taken = takewhile(lambda each: each.opname in _ATTRIBUTES, later)
            # From Python 3.13, one instruction can name two variables.
            *others, last = step.argval if isinstance(step.argval, tuple) else [step.argval]
            yield from ((name,) for name in others)
            yield last, *(each.argval for each in taken)


def _imports(steps: list[dis.Instruction]) -> Iterator[Import]:
    attributes: list[str] = []
    for place, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, names = (each.argval for each in steps[place - 2 : place])
            statement = step.argval, names or (), level
        elif step.opname == "IMPORT_FROM":
            attributes.append(step.argval)
        elif step.opname.startswith("STORE_") and steps[place - 1].opname.startswith("IMPORT_"):
            variable = step.argval[0] if isinstance(step.argval, tuple) else step.argval
            yield Import(*statement, tuple(attributes), variable)
            attributes = []


def _texts(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, tuple | frozenset):
        yield from sorted(text for each in constant for text in _texts(each))


def uses_of(code: CodeType) -> Uses:
    listings = [(each, _instructions(each)) for each in _nested(code)]
    names = {name for each, _ in listings for name in each.co_names}
    loaded = (step for _, steps in listings for step in steps if step.opcode in dis.hasconst)
    texts = [text for step in loaded for text in _texts(step.argval)]
    words = [word for text in texts for word in _IN_QUERY.findall(text)]
    words += (word for text in texts if "~" in text for word in _IN_FORMULA.findall(text))
    chains = [chain for _, steps in listings for chain in _chains(steps, _GLOBALS)]
    own = [chain for _, steps in listings for chain in _chains(steps, _LOCALS)]
    evaluates = not _EVALS.isdisjoint([*chains, *own])
    return Uses(
        [*dict.fromkeys([*chains, *((word,) for word in words)])],
        own,
        [each for _, steps in listings for each in _imports(steps)],
        texts,
        evaluates or bool(names & _ANY_GLOBAL) or {"modules", "__name__"} <= names,
        bool(names & _DESCRIPTIONS),
    )


def lines_of(code: CodeType) -> range:
    ends = (end or 0 for each in _nested(code) for _, end, _, _ in each.co_positions())
    return range(code.co_firstlineno, max(ends) + 1)


def _unshared(constant: object) -> object:
    """Pickle marks a tuple that it has met before, and the compiler may merge equal ones."""
    return [*map(_unshared, constant)] if isinstance(constant, tuple) else constant


def essence(code: CodeType) -> list[Any]:
    """What it does, without its file, its lines and its docstring."""
    steps = _instructions(code)
    offsets = [step.offset for step in steps]

    def argument(step: dis.Instruction) -> object:
        if step.opcode in dis.hasconst:
            return _unshared(code.co_consts[step.arg or 0])
        if step.opcode in dis.hasjrel:
            return bisect_left(offsets, step.argval)
        return step.argrepr or step.arg

    handlers = [
        [*(bisect_left(offsets, at) for at in (each.start, each.end, each.target)), *each[3:]]
        for each in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    ]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    variables = _unshared((code.co_varnames, code.co_freevars, code.co_cellvars))
    return [code.co_name, counts, variables, [(s.opname, argument(s)) for s in steps], handlers]
