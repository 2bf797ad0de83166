"""Shows whether the order of draws matters, by running the operands forwards and backwards."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import count
from pathlib import Path

from settled.checks.pilot.expressions import ASSIGNMENTS, Items, all_under, clauses, parsed, split
from settled.checks.pilot.trials import Trials, first_difference
from settled.engines.native.compiling.program import Place
from settled.store.bookkeeping.verdict import Fault, Verdict

Span = tuple[int, int]

PART_THE_DRAWS = "give each draw its own statement"

_HELPERS = Path(__file__).with_name("operands.hpp")
# By precedence, with whether C++17 leaves the order of their operands open.
_OPERATORS: list[tuple[Collection[str], bool]] = [
    ({*ASSIGNMENTS, "?", ":", "||", "&&", "or", "and"}, False),
    *(({sign}, True) for sign in "|^&"),
    ({"==", "!="}, True),
    ({"<", ">", "<=", ">="}, True),
    ({"<<", ">>"}, False),
    ({"+", "-"}, True),
    ({"*", "/", "%"}, True),
]


class _Operands:
    """Finds each set of operands that may draw, and that a compiler may run in any order."""

    def __init__(self, macros: set[str]) -> None:
        self._macros = macros

    def among(self, items: Items) -> Iterator[list[Items]]:
        for clause in clauses(items):
            yield from self._of_operators(clause, 0)
        for before, item in zip([None, *items], items, strict=False):
            if item.is_call and before and before.text not in self._macros:
                arguments = (part for _, part in split(item.inner, {","}))
                yield [each for each in arguments if each[0].text != "{" and self._may_draw(each)]
            yield from self.among(item.inner)

    def _may_draw(self, items: Items) -> bool:
        return any(item.is_call or item.text in self._macros for item in all_under(items))

    def _of_operators(self, items: Items, level: int) -> Iterator[list[Items]]:
        if level == len(_OPERATORS):
            return
        signs, is_open = _OPERATORS[level]
        parts = [(sign, part) for sign, part in split(items, signs) if self._may_draw(part)]
        # The order of like terms, or of like factors, can change no more than a rounding.
        alike = all(sign in ("", "+", "*") for sign, _ in parts)
        alike &= len({tuple(item.text for item in all_under(part)) for _, part in parts}) == 1
        if is_open and not alike:
            yield [part for _, part in parts]
        for _, part in parts:
            yield from self._of_operators(part, level + 1)


def _in_order(text: str, expressions: dict[int, list[Span]], step: int) -> str:
    owners = {span: number for number, spans in expressions.items() for span in spans}
    outermost_first = sorted(owners, key=lambda span: (span[0], -span[1]))

    def operand(span: Span) -> str:
        spans = expressions[owners[span]][::step]
        each = (f"[&] {{ return settled_pilot::hold({rewritten(*one)}); }}" for one in spans)
        return f" settled_pilot::operand<{owners[span]}, {spans.index(span)}>({', '.join(each)})"

    @cache
    def rewritten(start: int, end: int) -> str:
        result, done = "", start
        for span in outermost_first:
            if done <= span[0] and span[1] <= end and span != (start, end):
                result, done = result + text[done : span[0]] + operand(span), span[1]
        return result + text[done:end]

    return rewritten(0, len(text))


def in_both_orders(trials: Trials, places: Collection[Place]) -> list[Trials]:
    """Empty if the text at these places has no operands whose order could matter."""
    sources, origins, numbers = trials.experiment.model.sources, trials.programs[0].origins, count()
    macros = set(re.findall(r"#[ \t]*define[ \t]+(\w+)", "\n".join(sources.values())))

    def expressions_in(name: str, text: str) -> Iterator[list[Span]]:
        lines = [place.line for place in places if place.file == origins[name]]
        for operands in _Operands(macros).among(parsed(text)) if lines else ():
            if len(spans := [(each[0].start, each[-1].end) for each in operands]) > 1:
                first, last = (text.count("\n", 0, at) + 1 for at in (spans[0][0], spans[-1][1]))
                if any(first - 1 <= line <= last + 1 for line in lines):
                    yield spans

    found = {
        name: {next(numbers): spans for spans in expressions_in(name, text)}
        for name, text in sources.items()
    }
    helpers = _HELPERS.read_text()
    return [
        trials.rewritten({n: _in_order(sources[n], found[n], step) for n in sources}, helpers)
        for step in (1, -1)
        if any(found.values())
    ]


def compare_orders(trials: Trials, places: Collection[Place]) -> Verdict:
    orders = in_both_orders(trials, places)
    if not (orders and (found := first_difference(orders[0], orders[1]))):
        return Verdict()
    text = (
        f"{' or '.join(map(str, places))}: two draws in one expression give other results in "
        f"another order, and each compiler chooses its own; {PART_THE_DRAWS}"
    )
    return Verdict(faults=[Fault("draw order", text, found.chunk.point.key)])
