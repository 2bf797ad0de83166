"""Finds each number's range, and with it drops checks, narrows integers and picks cheaper code."""

import math

from ..form import (
    Assign,
    Block,
    Call,
    Check,
    Const,
    Definition,
    Draw,
    If,
    Jump,
    Label,
    Load,
    Loop,
    Operand,
    Parallel,
    Parameter,
    Return,
    Statement,
    Subroutine,
    Var,
    each_of,
    rewrite,
    walk,
)
from ..primitives import ops
from ..primitives.intervals import (
    ANY,
    EITHER,
    FAR,
    FAR_BELOW,
    YES,
    Range,
    clear_of_far,
    union,
    whole,
    within,
)
from ..primitives.operation import Operation

SMALL = 2**30  # a parameter within this of zero is compiled for as such
_NARROW = (-(2**31), 2**31 - 1)

# What is known on one path: the variables in which paths merge, and others that a test narrowed.
State = dict[Var, Range]


def _merging_variables(block: Block) -> set[Var]:
    """Those assigned in several places, or after a place that reads them in a loop's next round."""
    seen: set[Operand] = set()
    found: set[Var] = set()
    for statement in walk(block):
        seen.update(statement.args[:1] if isinstance(statement, Parallel) else statement.args)
        found.update(var for var in statement.targets() if var in seen)
        seen.update(statement.targets())
    return found


class _Analysis:
    def __init__(self, block: Block) -> None:
        self._merging = _merging_variables(block)
        self._definitions: dict[Operand, Assign] = {s.target: s for s in each_of(Assign, block)}
        self._latest: State = {}
        self._heads: dict[Loop, State] = {}
        self._arrivals: dict[Label, State | None] = {}
        self.assigned: State = {}
        self.arguments: dict[Statement, list[Range]] = {}
        self._run(block, {})

    def _range(self, x: Operand, state: State) -> Range:
        if isinstance(x, Const):
            return clear_of_far((x.value, x.value)) if math.isfinite(x.value) else ANY
        return state.get(x) or (x not in self._merging and self._latest.get(x)) or whole(x.type)

    def _set(self, var: Var, found: Range, state: State) -> None:
        self.assigned[var] = union(self.assigned.get(var, found), found)
        self._latest[var] = found
        if var in self._merging:
            state[var] = found
        else:
            state.pop(var, None)

    def _given(self, condition: Operand, holds: bool, state: State) -> State | None:
        """What more is known once the condition has come out so; None if it cannot."""
        if self._range(condition, state) == (not holds, not holds):
            return None
        state = dict(state)
        self._narrow(condition, holds, state)
        return state

    def _narrow(self, condition: Operand, holds: bool, state: State) -> None:
        test = self._definitions.get(condition)
        if not test or condition in self._merging:
            return
        if test.operation is ops.LOGICAL_NOT:
            self._narrow(test.args[0], not holds, state)
        elif test.operation == (ops.BIT_AND if holds else ops.BIT_OR):
            for each in test.args:
                self._narrow(each, holds, state)
        elif test.operation in (ops.LESS, ops.LESS_EQUAL) and not test.args[0].type.is_float:
            x, y = test.args if holds else test.args[::-1]
            gap = int((test.operation is ops.LESS) == holds)
            low, high = self._range(x, state), self._range(y, state)
            if isinstance(x, Var) and low[0] <= high[1] - gap < low[1] and high[1] is not FAR:
                state[x] = clear_of_far((low[0], high[1] - gap))
            if isinstance(y, Var) and high[0] < low[0] + gap <= high[1] and low[0] is not FAR_BELOW:
                state[y] = clear_of_far((low[0] + gap, high[1]))

    def _defined(self, statement: Definition, args: list[Range]) -> Range:
        type = statement.target.type
        match statement:
            case _ if statement.target.is_bounded and statement.target.most:
                return 0, statement.target.most
            case Assign():
                return statement.operation.range(args, statement.args[0].type, type)
            case Parameter() if statement.target.narrow:
                return -SMALL, SMALL
            case Load(storage=storage) if storage.content is not None and storage.content.size:
                ends = storage.content.min().item(), storage.content.max().item()
                return clear_of_far(ends) if all(map(math.isfinite, ends)) else ANY
            case Draw():
                return statement.law.range(args, type)
        return whole(type)

    def _loop(self, loop: Loop, entry: State) -> None:
        # It starts from what an earlier round of an outer loop found.
        head = entry | {
            var: union(found, entry.get(var, found))
            for var, found in self._heads.get(loop, {}).items()
            if var in self._merging and var in entry
        }
        while (end := self._run(loop.body, dict(head))) is not None:
            grown = {
                var: _widened(var, found, end[var])
                for var, found in head.items()
                if var in self._merging and not within(end.get(var, found), found)
            }
            if not grown:
                break
            head |= grown
        self._heads[loop] = head

    def _run(self, block: Block, state: State | None) -> State | None:
        for statement in block:
            if isinstance(statement, Label):
                state = _joined(state, self._arrivals.pop(statement, None))
            elif state is not None:
                state = self._step(statement, state)
        return state

    def _step(self, statement: Statement, state: State) -> State | None:
        args = self.arguments[statement] = [self._range(arg, state) for arg in statement.args]
        match statement:
            case Definition():
                self._set(statement.target, self._defined(statement, args), state)
            case Check(leaves=True):
                return self._given(statement.args[0], True, state)
            case If():
                then = self._run(statement.then, self._given(statement.args[0], True, state))
                otherwise = self._given(statement.args[0], False, state)
                return _joined(then, self._run(statement.otherwise, otherwise))
            case Jump(label=label):
                self._arrivals[label] = _joined(self._arrivals.get(label), state)
                return None
            case Loop():
                self._loop(statement, state)
                return None
            case Return():
                return None
            case Call() | Subroutine():
                inside = {} if isinstance(statement, Subroutine) else state
                for var in statement.targets():
                    self._set(var, whole(var.type), inside)
                for body in statement.blocks():
                    self._run(body, inside)
            case Parallel():
                for var in statement.targets():
                    self._set(var, whole(var.type), state)
                self.assigned.pop(statement.index)
                self._set(statement.index, (0, min(max(args[0][1] - 1, 0), _NARROW[1])), state)
                self._run(statement.body, dict(state))
        return state


def _joined(a: State | None, b: State | None) -> State | None:
    if a is None or b is None:
        return b if a is None else a
    return {var: union(found, b[var]) for var, found in a.items() if var in b}


def _widened(var: Var, old: Range, new: Range) -> Range:
    if var.type.is_float or var.type.is_bool:
        return ANY if var.type.is_float else EITHER
    least, most = var.type.limits
    lows = (old[0], -SMALL, FAR_BELOW, least)
    highs = (old[1], SMALL, FAR, most)
    low = max(each for each in lows if least <= each <= min(old[0], new[0]))
    return low, min(each for each in highs if max(old[1], new[1]) <= each <= most)


def _cheaper(statement: Assign, args: list[Range]) -> Operation:
    """An operation that gives the same bits for these arguments."""
    operation, first, given = statement.operation, args[0], statement.args[0].type
    match operation:
        case ops.FROM_EITHER_END if first[0] >= 0:
            return ops.FIRST
        case ops.FLOOR_DIVIDE | ops.REMAINDER if given.is_integer and first[0] >= 0 < args[1][0]:
            return ops.NATURAL_REMAINDER if operation is ops.REMAINDER else ops.NATURAL_FLOOR_DIVIDE
        case ops.LOG if first != ANY and first[0] >= 2.0**-126:
            return ops.LOG_NORMAL
        case ops.SIN | ops.COS if within(first, (-9999, 9999)):
            return ops.NEAR_SIN if operation is ops.SIN else ops.NEAR_COS
    return operation


def use_ranges(lifted: Block, body: Block) -> dict[Statement, list[Range]]:
    """Gives the ranges of each statement's arguments."""
    found = _Analysis([*lifted, *body])
    for var, values in found.assigned.items():
        var.narrow = var.type.dtype == "int64" and within(values, _NARROW)
    certain = set()
    for statement, args in found.arguments.items():
        if isinstance(statement, Assign):
            statement.operation = _cheaper(statement, args)
        elif isinstance(statement, Check) and args[0] == YES:
            certain.add(statement)
    for block in (lifted, body):
        rewrite(block, lambda statement: [] if statement in certain else [statement])
    return found.arguments
