"""Cheaper ways to the same bits, for what simulations do most."""

from bisect import bisect_left
from collections.abc import Mapping

import numpy as np

from ..form import (
    Assign,
    Block,
    Const,
    Draw,
    Load,
    Note,
    Operand,
    SetOutput,
    Statement,
    Storage,
    Var,
    assignments_in,
    each_of,
    rewrite,
    walk,
)
from ..primitives import laws, ops
from ..primitives.intervals import Range, within
from ..scalars import BOOL, sized

_WORD = sized("uint32")
_MODERATE = 2.0**30


def spread_constants(body: Block) -> None:
    assignments = assignments_in(body)
    known: dict[Operand, Operand] = {}
    for statement in walk(body):
        statement.args = tuple(known.get(arg, arg) for arg in statement.args)
        match statement:
            case Assign(operation=ops.COPY, args=(Const() as value,)):
                if assignments[statement.target] == 1:
                    known[statement.target] = value


def _uniform_of(word: int) -> float:
    """As the kernel's uniform_of()."""
    dropped = max(word.bit_length() - 24, 0)
    return float(np.float32((word >> dropped << dropped) * 2.0**-32 + 2.0**-33))


def _on_words(test: Assign, drawn: Var, word: Var, lifted: Block) -> Block:
    """A uniform grows with its word, so it is below a limit if its word is below some other."""
    first, second = test.args
    limit = second if first is drawn else first
    # u < limit, u <= limit, or else the opposite of one of them.
    inclusive = (test.operation is ops.LESS_EQUAL) == (first is drawn)
    if isinstance(limit, Const):
        edge = np.nextafter(np.float32(limit.value), np.inf) if inclusive else limit.value
        count = bisect_left(range(2**32), edge, key=_uniform_of)
        if limit.value != limit.value or count == 2**32:
            return [test]
        bound = Const(count, _WORD)
        if first is drawn:
            return [Assign((word, bound), test.target, ops.LESS)]
        return [Assign((bound, word), test.target, ops.LESS_EQUAL)]
    edge_word, possible, passes = Var(_WORD), Var(BOOL), Var(BOOL)
    given = (limit, Const(inclusive, BOOL), Const(first is drawn, BOOL))
    lifted.append(Assign(given, edge_word, ops.EDGE_WORD))
    lifted.append(Assign(given, possible, ops.HAS_EDGE_WORD))
    ordered = (word, edge_word) if first is drawn else (edge_word, word)
    return [
        Assign(ordered, passes, ops.LESS_EQUAL),
        Assign((passes, possible), test.target, ops.BIT_AND),
    ]


def compare_words(lifted: Block, body: Block) -> None:
    """For `rng.random() < p` in float32, where p is the same in every sample."""
    fixed = assignments_in(lifted)
    uses: dict[Operand, list[Statement]] = {}
    for statement in walk(body):
        if not isinstance(statement, Note):
            for arg in statement.args:
                uses.setdefault(arg, []).append(statement)
    replacements: dict[Statement, Block] = {}
    for draw in each_of(Draw, body):
        if draw.law is laws.UNIFORM and draw.target.type.size == 4:
            match uses.get(drawn := draw.target):
                case [Assign(operation=ops.LESS | ops.LESS_EQUAL) as test] if all(
                    arg is drawn or isinstance(arg, Const) or arg in fixed for arg in test.args
                ):
                    bits = Draw((), word := Var(_WORD), laws.BITS32)
                    replacements[draw] = [bits, Assign((word,), drawn, ops.UNIFORM_OF)]
                    replacements[test] = _on_words(test, drawn, word, lifted)
    rewrite(body, lambda statement: replacements.get(statement, [statement]))


def _is_moderate(values: Range) -> bool:
    least, most = 1 / _MODERATE, _MODERATE
    return within(values, (least, most)) or within(values, (-most, -least))


def divide_freely(body: Block, ranges: Mapping[Statement, list[Range]]) -> None:
    """A GPU's float32 division spends half its instructions on extreme arguments."""
    assignments = assignments_in(body)
    # Such a sum is +0 or far from underflow, however its terms cancel.
    coarse = {
        each.target
        for each in each_of(Assign, body)
        if each.operation in (ops.ADD, ops.SUBTRACT)
        if assignments[each.target] == 1 and any(map(_is_moderate, ranges.get(each, ())))
    }
    for each in each_of(Assign, body):
        if each.operation is ops.DIVIDE and each in ranges:
            dividend, divisor = ranges[each]
            tame = each.args[0] in coarse and within(dividend, (-_MODERATE, _MODERATE))
            if (tame or _is_moderate(dividend)) and _is_moderate(divisor):
                constant = isinstance(each.args[1], Const)
                each.operation = ops.DIVIDE_BY_CONSTANT if constant else ops.DIVIDE_MODERATE


def returned_arrays(body: Block, lengths: Mapping[str, int | None]) -> dict[Storage, str]:
    """The sample's own arrays that an output is a plain copy of."""
    loads: dict[Operand, Load] = {each.target: each for each in each_of(Load, body)}
    found: dict[Storage, str] = {}
    for output in each_of(SetOutput, body):
        name, index, load = output.names[0], output.args[:-1], loads.get(output.args[-1])
        if not load or load.args != index or isinstance(index[0], Const):
            continue
        if load.storage.is_local and load.storage.capacity == lengths[name]:
            found.setdefault(load.storage, name)
    return found
