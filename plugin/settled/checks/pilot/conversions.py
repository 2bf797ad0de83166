"""Finds in a model's text the conversions to integers that may lose a value."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from settled.checks.pilot.diagnostics import Diagnostic
from settled.checks.pilot.expressions import ASSIGNMENTS, Items, clauses, parsed, split
from settled.engines.native.compiling.program import Program
from settled.frontends.cpp.tokens import blanked

# A long odd number is a hash's multiplier.
RAW_BITS = r"\bbits(32|64)\b|>>|\^|\b0[xX]|(?<![.\w])\d{6,}[13579][uUlL]*\b"

_WATCHED_ASSIGNMENTS = ("", "=", "+=", "-=", "*=")
_COUNTING_DRAW = r"\b(?:poisson|binomial|geometric)\s*\("
_NARROW = r"\s*(std::)?(u?int(8|16|32)_t|(unsigned\s+)?(int|short)|unsigned)\s*"
_CAST = re.compile(rf"{_NARROW}|static_cast\s*<{_NARROW}>|\({_NARROW}\)")
_MASK = re.compile(r"[\s)]*&(?!&)")


class Conversion(NamedTuple):
    source: str  # the name of its file
    start: int
    end: int
    output: str  # that it assigns to, if any
    is_of_count: bool  # its value is worked out from a draw that counts


def _converted_at(items: Items, position: int, converts: bool) -> tuple[Items, str, Items] | None:
    """The innermost value around a position that is assigned, passed or returned.

    It comes after its target and the operator, if it is assigned.
    """
    for before, item in zip([None, *items], items, strict=False):
        if item.start < position < item.end - 1:
            passes = item.is_call or item.text == "{" or bool(before and before.text == "for")
            if found := _converted_at(item.inner, position, passes):
                return found
    for clause in clauses(items):
        if clause[0].start <= position < clause[-1].end:
            parts = split(clause, ASSIGNMENTS)
            for (_, target), (sign, value) in pairwise(parts):
                if position < value[-1].end:
                    return target, sign, value
            return ((), "", clause) if converts else None
    return None


def _output_in(target: Items) -> str:
    words = [item.text for item in target]
    return next(iter(words[words.index("out") + 2 :]), "") if "out" in words else ""


def _first_operand(items: Items) -> Items:
    """Such as `(a + b)` or `s.poisson(mean)`."""
    for length, (before, item) in enumerate(pairwise(items), 1):
        if not ({before.text, item.text} & {".", "->", "::"} or item.text in ("(", "[")):
            return items[:length]
    return items


class _File:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text, self._items = name, blanked(text, literals=True), parsed(text)
        self._lines = text.split("\n")
        holders = re.findall(rf"(\w+)\s*\+?=[^;=]*{_COUNTING_DRAW}", self._text)
        self._count = "|".join([_COUNTING_DRAW, *(rf"\b{holder}\b" for holder in holders)])

    def _conversion(self, value: Items, output: str = "") -> Conversion:
        text = self._text[value[0].start : value[-1].end]
        counts = bool(re.search(self._count, text)) and not re.search(RAW_BITS, text)
        return Conversion(self._name, value[0].start, value[-1].end, output, counts)

    def _is_masked(self, variable: str) -> bool:
        return variable.isidentifier() and bool(
            re.search(rf"\b{variable}{_MASK.pattern}", self._text)
        )

    def implicit(self, said: Diagnostic) -> Iterator[Conversion]:
        position = sum(len(line) + 1 for line in self._lines[: said.place.line - 1])
        found = _converted_at(self._items, position + said.column - 1, False)
        target, sign, value = found or ((), "", ())
        if not value or sign not in _WATCHED_ASSIGNMENTS:
            return
        if output := _output_in(target):
            yield self._conversion(value, output)
        # A change of sign is everyday in indices and comparisons.
        elif "sign" not in said.option and not (target and self._is_masked(target[-1].text)):
            yield self._conversion(value)

    def casts_of_counts(self) -> Iterator[Conversion]:
        return (each for each in self._casts(self._items) if each.is_of_count)

    def _casts(self, items: Items) -> Iterator[Conversion]:
        for number, item in enumerate(items):
            yield from self._casts(item.inner)
            rest = items[number + 1 :]
            if rest and _CAST.fullmatch(self._text, item.start, item.end):
                called = rest[0].inner if rest[0].text == "(" else ()
                value = called if item.text != "(" else _first_operand(rest)
                if value and not _MASK.match(self._text, value[-1].end):
                    yield self._conversion(value)


def conversions(program: Program, said: Sequence[Diagnostic]) -> list[Conversion]:
    """Those that the compiler doubts, and the casts that would hide a count from it."""
    found: set[Conversion] = set()
    for name, text in program.model.sources.items():
        file = _File(name, text)
        found.update(file.casts_of_counts())
        for each in said:
            if each.place.file == program.origins[name] and each.converts_to_integer:
                found.update(file.implicit(each))
    return sorted(found)
