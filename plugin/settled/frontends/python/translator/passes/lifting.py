"""Takes work that depends only on parameters out of the sample."""

from ..form import (
    Assign,
    Block,
    Call,
    Check,
    Const,
    Draw,
    If,
    Load,
    Loop,
    Note,
    Parameter,
    Statement,
    Subroutine,
    Var,
    assignments_in,
    each_of,
    rewrite,
)
from ..primitives import ops
from ..scalars import BOOL, INT


def lift(body: Block) -> Block:
    """Gives what it took. A check stays where it was, so a fault still names its sample."""
    assignments = assignments_in(body)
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

    def left_of(statement: Statement) -> Block:
        if not is_fixed(statement):
            return [statement]
        fixed.update(statement.targets())
        lifted.append(statement)
        return []

    subroutines = [each for each in body if isinstance(each, Subroutine)]
    main = [each for each in body if each not in subroutines]
    rewrite(main, left_of)
    body[:] = [*subroutines, *main]
    for own in subroutines:
        _drop_fixed_parameters(own, [c for c in each_of(Call, body) if c.subroutine is own], fixed)
        rewrite(own.body, left_of)
    return lifted


def _drop_fixed_parameters(own: Subroutine, calls: list[Call], fixed: set[Var]) -> None:
    """Such as a model's parameter, which a recursion hands down."""
    for place, parameter in reversed([*enumerate(own.parameters)]):
        given = {call.args[place] for call in calls} - {parameter}
        if len(given) == 1 and given <= fixed:
            own.body.insert(0, Assign((*given,), own.parameters.pop(place), ops.COPY))
            for call in calls:
                call.args = (*call.args[:place], *call.args[place + 1 :])


def hoist_checks(lifted: Block, body: Block) -> None:
    """A check on parameters that opens a loop is made once, before it."""
    fixed = set(assignments_in(lifted))
    rewrite(body, lambda statement: [*_hoisted(statement, fixed), statement])


def _hoisted(loop: Statement, fixed: set[Var]) -> Block:
    if not isinstance(loop, Loop) or not (checks := _opening_checks(loop, fixed)):
        return []
    loop.body[:] = [each for each in loop.body if each not in checks]
    if not loop.trips:
        return checks
    test = Assign((Const(0, INT), loop.trips), Var(BOOL), ops.LESS)
    return [test, If((test.target,), checks, [])]


def _opening_checks(loop: Loop, fixed: set[Var]) -> Block:
    """Those that the first round makes before anything else can fail or leave."""
    found: Block = []
    own_test = next((each for each in loop.body if isinstance(each, If)), None)
    for each in loop.body:
        if isinstance(each, Check) and all(isinstance(x, Const) or x in fixed for x in each.args):
            found.append(each)
        elif not (
            isinstance(each, Assign | Load | Note)
            or (isinstance(each, Draw) and not each.args)
            or (each is own_test and loop.trips)
        ):
            break
    return found
