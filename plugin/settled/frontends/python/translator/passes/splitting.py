"""Cuts a sample in three at its main loop, so that each lane can go at its own pace."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..form import (
    Assign,
    Block,
    Call,
    Const,
    Draw,
    Effect,
    If,
    Jump,
    Label,
    Load,
    Loop,
    Note,
    Operand,
    Statement,
    Var,
    assignments_in,
    each_of,
    local_storages,
    uses_arena,
    variables,
    walk,
)
from ..primitives import laws

_SHORT_LOOP = 8
_MOST_LANE_VARIABLES = 32
_STEPS_BY_COST = ((30, 12), (60, 8), (150, 5), (300, 3), (math.inf, 1))  # between refills
_MOST_FORESEEN_WORDS = 8


@dataclass(frozen=True)
class Split:
    start: Block
    step: Block
    finish: Block
    kept: list[Var]  # from one part, or step, to the next
    steps_between_refills: int  # on a GPU; zero if refilling would not pay
    side_by_side: bool  # a CPU can run the step of many lanes as vectors
    foreseen: dict[Draw, int]  # float32 normals, with the number of words drawn before each


def cost(block: Block) -> int:
    """Very roughly, in instructions."""
    total = 0
    for statement in block:
        inner = sum(map(cost, statement.blocks()))
        if isinstance(statement, Loop):
            inner *= min(statement.trips.integer, 32) if isinstance(statement.trips, Const) else 32
        elif isinstance(statement, Draw):
            inner = statement.law.cost
        elif isinstance(statement, Assign):
            inner = statement.operation.cost
        total += inner
    return total


def _opened(block: Block, loop: Loop) -> Block:
    """With the branches around the loop turned into jumps."""
    flat: Block = []
    for statement in block:
        if isinstance(statement, If) and loop in walk([statement]):
            otherwise, done = Label(()), Label(())
            skip = If(statement.args, [], [Jump((), otherwise, [])])
            flat += [skip, *_opened(statement.then, loop)]
            flat += [Jump((), done, []), otherwise, *_opened(statement.otherwise, loop), done]
        else:
            flat.append(statement)
    return flat


def _long_outer_loops(block: Block) -> Iterator[Loop]:
    for statement in block:
        if not isinstance(statement, Loop):
            for inner in statement.blocks():
                yield from _long_outer_loops(inner)
        elif not (isinstance(statement.trips, Const) and statement.trips.value <= _SHORT_LOOP):
            yield statement


def _is_uneven(loop: Loop, fixed: dict[Var, None]) -> bool:
    statements = list(walk(loop.body))
    exits = [s for s in statements if isinstance(s, Jump) and s.label not in statements]
    counted = isinstance(loop.trips, Const) or loop.trips in fixed
    return not counted or len(exits) > 1


def _vectorises(statement: Statement) -> bool:
    match statement:
        case Assign():
            return statement.operation.vectorises
        case Draw():
            return statement.law.vectorises
        case Effect():
            return isinstance(statement, Note)
    return not isinstance(statement, Loop | Load)  # an idle lane's index may be any


def _foreseen(step: Block) -> dict[Draw, int]:
    """As far as every path through the step has drawn equally many words."""
    found, words, jumps = {}, 0, dict[Label, int]()
    for statement in step:
        if isinstance(statement, Draw):
            double = statement.target.type.dtype == "float64"
            if statement.law is laws.NORMAL:
                if double:
                    break
                found[statement] = words
            words += 1 + double
        elif any(each_of(Draw, [statement])):
            break
        for jump in each_of(Jump, [statement]):
            jumps.setdefault(jump.label, words)
        if isinstance(statement, Label) and jumps.get(statement, words) != words:
            break
    return {draw: before for draw, before in found.items() if before < _MOST_FORESEEN_WORDS}


def _opening_test(step: Block) -> Block:
    """The statements with which the loop decides whether to go on, if it begins with such."""
    for count, statement in enumerate(step, 1):
        if isinstance(statement, If) and statement.exit and statement.exit.label not in step:
            return step[:count]
        if not isinstance(statement, Assign):
            break
    return []


def _kept(start: Block, step: Block, finish: Block, test: Block) -> list[Var]:
    is_carried: dict[Operand, bool] = {}  # whether the step reads it before it assigns it
    for each in walk(step):
        for x in (*each.args, *each.targets()):
            is_carried.setdefault(x, x in each.args)
    before, inside, after = map(variables, (start, step, finish))
    own = assignments_in(test).keys() - variables(step[: -len(test) or None])
    return [
        var
        for var in before | inside
        if var in after or (var in inside and var not in own and (var in before or is_carried[var]))
    ]


def split(lifted: Block, body: Block) -> Split | None:
    if any(each_of(Call, body)):
        return None
    if not (loop := max(_long_outer_loops(body), key=lambda each: cost([each]), default=None)):
        return None
    flat, fixed, step_cost = _opened(body, loop), variables(lifted), cost(loop.body)
    # With its test at the end, a step has no path that skips its work.
    test = _opening_test(loop.body)
    start, finish = [*flat[: flat.index(loop)], *test], flat[flat.index(loop) + 1 :]
    step = [*loop.body[len(test) :], *test]
    # The rest runs with few lanes at a time, so it has to be small.
    if cost(start) + cost(finish) > 100 + 4 * step_cost:
        return None
    kept = [var for var in _kept(start, step, finish, test) if var not in fixed]
    side_by_side = (
        all(map(_vectorises, walk(step)))
        and len(kept) <= _MOST_LANE_VARIABLES
        and not local_storages(body)
        and not uses_arena(body)
    )
    steps = next(steps for most, steps in _STEPS_BY_COST if step_cost < most)
    refills = steps if _is_uneven(loop, fixed) else 0
    if not (refills or side_by_side):
        return None
    foreseen = _foreseen(step) if side_by_side else {}
    return Split(start, step, finish, kept, refills, side_by_side, foreseen)
