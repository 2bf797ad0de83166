"""Cheaper ways to the same bits, for what simulations do most."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from settled.frontends.python.translator.form import (
    Assign,
    Block,
    Const,
    Draw,
    Effect,
    Load,
    Operand,
    Statement,
    Storage,
    Var,
    walk,
)
from settled.frontends.python.translator.passes.intervals import Range, within
from settled.frontends.python.translator.scalars import BOOL, sized

_WORD = sized("uint32")
_MODERATE = 2.0**30


def _blocks(block: Block) -> Iterator[Block]:
    yield block
    for statement in walk(block):
        yield from statement.blocks()


def spread_constants(body: Block) -> None:
    assignments = Counter(target for statement in walk(body) for target in statement.targets())
    known: dict[Operand, Operand] = {}
    for statement in walk(body):
        statement.args = tuple(known.get(arg, arg) for arg in statement.args)
        match statement:
            case Assign(operation="copy", args=(Const() as value,)):
                if assignments[statement.target] == 1:
                    known[statement.target] = value


def _uniform_of(word: int) -> float:
    """As uniform_of() in draws.hpp."""
    dropped = max(word.bit_length() - 24, 0)
    return float(np.float32((word >> dropped << dropped) * 2.0**-32 + 2.0**-33))


def _on_words(test: Assign, drawn: Var, word: Var, lifted: Block) -> Block:
    """A uniform grows with its word, so it is below a limit if its word is below some other."""
    first, second = test.args
    limit = second if first is drawn else first
    # u < limit, u <= limit, or else the opposite of one of them.
    inclusive = (test.operation == "less_equal") == (first is drawn)
    if isinstance(limit, Const):
        edge = np.nextafter(np.float32(limit.value), np.inf) if inclusive else limit.value
        count = bisect_left(range(2**32), edge, key=_uniform_of)
        if limit.value != limit.value or count == 2**32:
            return [test]
        bound = Const(count, _WORD)
        if first is drawn:
            return [Assign((word, bound), test.target, "less")]
        return [Assign((bound, word), test.target, "less_equal")]
    edge_word, possible, passes = Var(_WORD), Var(BOOL), Var(BOOL)
    given = (limit, Const(inclusive, BOOL), Const(first is drawn, BOOL))
    lifted += [Assign(given, edge_word, "edge_word"), Assign(given, possible, "has_edge_word")]
    ordered = (word, edge_word) if first is drawn else (edge_word, word)
    return [
        Assign(ordered, passes, "less_equal"),
        Assign((passes, possible), test.target, "bit_and"),
    ]


def compare_words(lifted: Block, body: Block) -> None:
    """For `rng.random() < p` in float32, where p is the same in every sample."""
    fixed = {target for statement in lifted for target in statement.targets()}
    uses: dict[Operand, list[Statement]] = {}
    for statement in walk(body):
        if not (isinstance(statement, Effect) and statement.kind == "note"):
            for arg in statement.args:
                uses.setdefault(arg, []).append(statement)
    replacements: dict[Statement, Block] = {}
    for draw in walk(body):
        if isinstance(draw, Draw) and (draw.law, draw.target.type.dtype) == ("uniform", "float32"):
            match uses.get(drawn := draw.target):
                case [Assign(operation="less" | "less_equal") as test] if all(
                    arg is drawn or isinstance(arg, Const) or arg in fixed for arg in test.args
                ):
                    word = Var(_WORD)
                    replacements[draw] = [
                        Draw((), word, "bits32"),
                        Assign((word,), drawn, "uniform_of"),
                    ]
                    replacements[test] = _on_words(test, drawn, word, lifted)
    for block in list(_blocks(body)):
        block[:] = [new for old in block for new in replacements.get(old, [old])]


def _is_moderate(values: Range) -> bool:
    return any(
        within(values, ends) for ends in ((1 / _MODERATE, _MODERATE), (-_MODERATE, -1 / _MODERATE))
    )


def divide_freely(body: Block, ranges: Mapping[Statement, list[Range]]) -> None:
    """A GPU's float32 division spends half its instructions on extreme arguments."""
    assignments = Counter(target for statement in walk(body) for target in statement.targets())
    # Such a sum is +0 or far from underflow, however its terms cancel.
    coarse = {
        each.target
        for each in walk(body)
        if isinstance(each, Assign) and each.operation in ("add", "subtract")
        if assignments[each.target] == 1 and any(map(_is_moderate, ranges.get(each, ())))
    }
    for each in walk(body):
        if isinstance(each, Assign) and each.operation == "divide" and each in ranges:
            dividend, divisor = ranges[each]
            tame = each.args[0] in coarse and within(dividend, (-_MODERATE, _MODERATE))
            if (tame or _is_moderate(dividend)) and _is_moderate(divisor):
                constant = isinstance(each.args[1], Const)
                each.operation = "divide_by_constant" if constant else "divide_moderate"


def returned_arrays(body: Block, lengths: Mapping[str, int | None]) -> dict[Storage, str]:
    """The sample's own arrays that an output is a plain copy of."""
    loads = {each.target: each for each in walk(body) if isinstance(each, Load)}
    found: dict[Storage, str] = {}
    for each in walk(body):
        match each:
            case Effect(kind="output", names=(name,), args=(Var() as index, Var() as value)):
                load = loads.get(value)
                if (
                    load
                    and load.args[0] is index
                    and load.storage.is_local
                    and load.storage.capacity == lengths[name]
                ):
                    found.setdefault(load.storage, name)
    return found
