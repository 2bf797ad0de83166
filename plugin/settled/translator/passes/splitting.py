"""Cuts a sample in three at its main loop, so that each lane can go at its own pace."""

from dataclasses import dataclass

from settled.translator.form import (
    Assign,
    Block,
    Const,
    Draw,
    Effect,
    If,
    Jump,
    Label,
    Load,
    Loop,
    Statement,
    Var,
    storages,
    variables,
    walk,
)
from settled.translator.operations import CHEAP

_SHORT_LOOP = 8
_VECTOR_DRAWS = ("uniform", "normal", "exponential")
_CALLED = (
    "sin",
    "cos",
    "tan",
    "lgamma",
    "tgamma",
    "ndtr",
    "ndtri",
    "gammainc",
    "gammaincc",
    "betainc",
    "stdtr",
    "stdtrit",
    "fmod",
    "integer_power",
    "modular_power",
    "floor_divide",
    "remainder",
)
_MOST_LANE_VARIABLES = 32


@dataclass(frozen=True)
class Split:
    start: Block
    step: Block
    finish: Block
    kept: list[Var]  # from one part, or step, to the next
    steps_between_refills: int  # on a GPU; zero if refilling would not pay
    side_by_side: bool  # a CPU can run the step of many lanes as vectors


def cost(block: Block) -> int:
    """Very roughly, in instructions."""
    total = 0
    for statement in block:
        inner = sum(map(cost, statement.blocks()))
        if isinstance(statement, Loop):
            inner *= min(statement.trips.value, 32) if isinstance(statement.trips, Const) else 32
        elif isinstance(statement, Draw):
            inner = 10 if statement.law in (*_VECTOR_DRAWS, "below") else 100
        elif isinstance(statement, Assign):
            inner = (statement.operation != "copy") if statement.operation in CHEAP else 12
        total += inner
    return total


def _opened(block: Block, loop: Loop) -> Block:
    """With the branches around the loop turned into jumps."""
    flat: Block = []
    for statement in block:
        if isinstance(statement, If) and loop in walk([statement]):
            otherwise, done = Label(()), Label(())
            flat += [
                If(statement.args, [], [Jump((), otherwise, [])]),
                *_opened(statement.then, loop),
            ]
            flat += [Jump((), done, []), otherwise, *_opened(statement.otherwise, loop), done]
        else:
            flat.append(statement)
    return flat


def _outer_loops(block: Block) -> list[Loop]:
    def inside(statement: Statement) -> list[Loop]:
        if isinstance(statement, Loop):
            return [statement]
        return [loop for inner in statement.blocks() for loop in _outer_loops(inner)]

    return [loop for statement in block for loop in inside(statement)]


def _is_uneven(loop: Loop, fixed: dict[Var, None]) -> bool:
    statements = list(walk(loop.body))
    exits = [s for s in statements if isinstance(s, Jump) and s.label not in statements]
    counted = isinstance(loop.trips, Const) or loop.trips in fixed
    return not counted or len(exits) > 1


def _vectorises(statement: Statement) -> bool:
    match statement:
        case Assign():
            return statement.operation not in _CALLED
        case Draw():
            return statement.law in _VECTOR_DRAWS
        case Effect():
            return statement.kind == "note"
    return not isinstance(statement, Loop | Load)  # an idle lane's index may be any


def split(lifted: Block, body: Block) -> Split | None:
    loops = [
        loop
        for loop in _outer_loops(body)
        if not (isinstance(loop.trips, Const) and loop.trips.value <= _SHORT_LOOP)
    ]
    if not loops:
        return None
    loop = max(loops, key=lambda each: cost([each]))
    flat = _opened(body, loop)
    start, finish = flat[: flat.index(loop)], flat[flat.index(loop) + 1 :]
    fixed, step_cost = variables(lifted), cost(loop.body)
    # The rest runs with few lanes at a time, so it has to be small.
    if cost(start) + cost(finish) > 100 + 4 * step_cost:
        return None
    before, inside, after = map(variables, (start, loop.body, finish))
    kept = [
        var
        for var in before | inside
        if var not in fixed
        and (var in after or (var in before and var in inside) or _is_carried(var, loop))
    ]
    steps = 8 if step_cost < 40 else 4 if step_cost < 200 else 1
    side_by_side = (
        all(map(_vectorises, walk(loop.body)))
        and len(kept) <= _MOST_LANE_VARIABLES
        and not any(storage.is_local for storage in storages(body))
    )
    refills = steps if _is_uneven(loop, fixed) else 0
    return (
        Split(start, loop.body, finish, kept, refills, side_by_side)
        if refills or side_by_side
        else None
    )


def _is_carried(var: Var, loop: Loop) -> bool:
    """Whether a step reads it before it assigns it."""
    first = next((s for s in walk(loop.body) if var in s.args or var in s.targets()), None)
    return first is not None and var in first.args
