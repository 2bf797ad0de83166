"""Branches and loops of the typed form."""

from collections.abc import Callable
from contextlib import suppress

from ..form import Assign, Block, Const, If, Loop, Operand, Var
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from .arithmetic import select
from .builder import ONE, ZERO, Builder, Ended, Level, Variables
from .joins import Join
from .merging import Merge
from .values import Value, is_number, storages_in

_MOST_ROUNDS = 12


def _only_cheap(block: Block) -> bool:
    return len(block) <= 8 and all(isinstance(s, Assign) and s.operation.is_cheap for s in block)


def _convert_freely(x: Operand, y: Operand) -> bool:
    """Otherwise the one that is not chosen could fail."""
    return x.type.dtype == y.type.dtype or not (x.type.is_integer and y.type.is_integer)


def branch(
    b: Builder, condition: Operand, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    """Walks both ways, unless the condition is a constant, and merges what they give."""
    if isinstance(condition, Const):
        return then() if condition.value else otherwise()
    arms: tuple[Block, Block] = ([], [])
    with Join(b, condition.params) as join:
        before = b.variables
        for block, arm in zip(arms, (then, otherwise), strict=True):
            levels = [*b.levels, Level()]
            with b.setting(block=block, variables=dict(before), levels=levels), suppress(Ended):
                join.arrive(arm())
        results = [edge.result for edge in join.edges if is_number(edge.result)]
        if (
            len(results) == 2
            and _convert_freely(*results)
            and all(before.get(k) is v for edge in join.edges for k, v in edge.variables.items())
            and all(_only_cheap(block[:-1]) for block in arms)
        ):
            b.block += arms[0][:-1] + arms[1][:-1]
            return select(b, condition, *results)
        b.block.append(If((condition,), *arms))
        return join.close()


def when(b: Builder, condition: Operand, then: Callable[[], None]) -> None:
    branch(b, condition, then, lambda: None)


def _twins_among(variables: Variables) -> int:
    """A new pair may forbid a write that the round has already made."""
    held = storages_in(variables.values())
    return sum(len(storage.twins & held) for storage in held)


def repeat(b: Builder, step: Callable[[], None], trips: Operand | None = None) -> None:
    """Walks the step until the types at the loop's head stand. It leaves by a jump."""
    entry, merge = b.variables, Merge(b, in_loop=True)
    head = {
        key: merge.loosened(value) if key in b.changing else value for key, value in entry.items()
    }
    level = Level(trips, tuple(value for key, value in entry.items() if key not in b.changing))
    counts = [len(edges) for edges in b.open_joins]
    effects, refusals = b.standing_effects, b.refusals
    for _ in range(_MOST_ROUNDS):
        entering: Block = []
        with b.setting(block=entering, variables={}):
            merge.move_variables(head, entry)
        loop, levels = Loop((), [], trips), [*b.levels, level]
        wider, twins = head, _twins_among(head)
        with (
            b.setting(block=loop.body, variables=dict(head), levels=levels, changing=set()),
            suppress(Ended),
        ):
            step()
            if (wider := merge.widened_variables(head, b.variables)) is head:
                merge.move_variables(head, b.variables)
        if wider is head and twins == _twins_among(head):
            b.block += [*entering, loop]
            return
        head, b.standing_effects, b.refusals = wider, effects, refusals
        for edges, count in zip(b.open_joins, counts, strict=True):
            del edges[count:]
    raise Refusal("a variable grows in type or size on every round.")


def count_up(
    b: Builder, count: Callable[[], Operand], body: Callable[[Operand], None], held: Value = None
) -> None:
    """`held` stays alive meanwhile."""
    trips = count()
    if isinstance(trips, Const) and trips.value <= 0:
        return

    def step() -> None:
        position = b.variables[counter]
        assert isinstance(position, Var)  # as the loop changes it
        position.most = trips.integer if isinstance(trips, Const) else trips.most
        branch(b, b.test(ops.LESS, position, count()), lambda: None, done.leave)
        b.variables[counter] = b.op(ops.ADD, position, ONE, type=INT)
        body(position)

    with Join(b) as done:
        counter = (scope := b.new_scope(), "counter")
        b.variables |= {counter: ZERO, (scope, "what the loop runs over"): held}
        with b.setting(changing={*b.changing, counter}):
            repeat(b, step, trips)
        done.close()
