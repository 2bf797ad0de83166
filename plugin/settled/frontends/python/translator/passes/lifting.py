"""Takes work that depends only on parameters out of the sample."""

from collections import Counter

from settled.frontends.python.translator.form import (
    Assign,
    Block,
    Check,
    Const,
    Draw,
    Effect,
    If,
    Load,
    Loop,
    Parameter,
    Statement,
    Var,
    walk,
)
from settled.frontends.python.translator.scalars import BOOL, INT


def lift(body: Block) -> Block:
    """Gives what it took. A check stays where it was, so a fault still names its sample."""
    assignments = Counter(target for statement in walk(body) for target in statement.targets())
    lifted: Block = []
    fixed: set[Var] = set()

    def is_fixed(statement: Statement) -> bool:
        match statement:
            case Load(args=(Const() as offset,), storage=storage):
                return not storage.is_local and 0 <= offset.value < storage.capacity
            case Assign() | Parameter():
                known = all(isinstance(arg, Const) or arg in fixed for arg in statement.args)
                return known and assignments[statement.target] == 1
        return False

    def take_from(block: Block) -> None:
        left = []
        for statement in block:
            for inner in statement.blocks():
                take_from(inner)
            if is_fixed(statement):
                fixed.update(statement.targets())
                lifted.append(statement)
            else:
                left.append(statement)
        block[:] = left

    take_from(body)
    return lifted


def hoist_checks(lifted: Block, block: Block) -> None:
    """A check on parameters that opens a loop is made once, before it."""
    fixed = {target for statement in lifted for target in statement.targets()}
    hoisted: Block = []
    for statement in block:
        for inner in statement.blocks():
            hoist_checks(lifted, inner)
        if isinstance(statement, Loop):
            checks = _opening_checks(statement, fixed)
            statement.body[:] = [each for each in statement.body if each not in checks]
            if checks and statement.trips:
                test = Assign((Const(0, INT), statement.trips), Var(BOOL), "less")
                checks = [test, If((test.target,), checks, [])]
            hoisted += checks
        hoisted.append(statement)
    block[:] = hoisted


def _opening_checks(loop: Loop, fixed: set[Var]) -> Block:
    """Those that the first round makes before anything else can fail or leave."""
    found: Block = []
    own_test = next((each for each in loop.body if isinstance(each, If)), None)
    for each in loop.body:
        if isinstance(each, Check) and all(isinstance(x, Const) or x in fixed for x in each.args):
            found.append(each)
        elif not (
            isinstance(each, Assign | Load)
            or (isinstance(each, Draw) and not each.args)
            or (isinstance(each, Effect) and each.kind == "note")
            or (each is own_test and loop.trips)
        ):
            break
    return found
