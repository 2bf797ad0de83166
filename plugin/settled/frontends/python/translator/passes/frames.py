"""Turns calls into jumps, with a frame in the arena for each. So a recursion needs no stack.

It comes last, as these jumps go backwards too.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from ..form import (
    Allocate,
    Assign,
    Block,
    Call,
    Const,
    If,
    Jump,
    Label,
    Load,
    Operand,
    Region,
    Release,
    Return,
    Statement,
    Store,
    Subroutine,
    Var,
    each_of,
    rewrite,
)
from ..primitives import ops
from ..scalars import BOOL, INT
from .roots import Needs

_CALLER, _PLACE, _SAVED = range(3)  # a frame's words: the frame before it, where to go on, ...


def _moved(targets: Sequence[Var], sources: Sequence[Operand]) -> Block:
    """All at once, as a recursion passes its own parameters."""
    stages = [Var(target.type) for target in targets]
    pairs = [*zip(stages, sources, strict=True), *zip(targets, stages, strict=True)]
    return [Assign((source,), target, ops.COPY) for target, source in pairs]


class _Lowering:
    def __init__(self, body: Block, needs: Mapping[Statement, Needs]) -> None:
        self._needs, self._top, self._region = needs, Var(INT), cache(Region)
        self._calls: dict[Subroutine, list[Call]] = defaultdict(list)
        for call in each_of(Call, body):
            self._calls[call.subroutine].append(call)
        self._entry = {each: Label(()) for each in self._calls}
        self._exit = {each: Label(()) for each in self._calls}
        self._after = {call: Label(()) for calls in self._calls.values() for call in calls}
        self._results = {
            each: [Var(result.type) for result in calls[0].results]
            for each, calls in self._calls.items()
        }

    def _word(self, place: int) -> Assign:
        return Assign((self._top, Const(place, INT)), Var(INT), ops.ADD)

    def _stored(self, place: int, x: Operand) -> Block:
        return [at := self._word(place), Store((at.target, x), self._region(x.type))]

    def _loaded(self, place: int, var: Var) -> Block:
        return [at := self._word(place), Load((at.target,), var, self._region(var.type))]

    def call(self, call: Call) -> Block:
        (saved, roots), called = self._needs[call], call.subroutine
        size, caller, dead = Const(_SAVED + len(saved), INT), Var(INT), Var(INT)
        block = _moved([caller], [self._top])
        block.append(Allocate((size, caller, *roots), self._top, call.fault, True))
        words: list[Operand] = [caller, Const(self._calls[called].index(call), INT), *saved]
        for place, x in enumerate(words):
            block += self._stored(place, x)
        block += _moved(called.parameters, call.args)
        block += [Jump((), self._entry[called], []), self._after[call]]
        for place, var in enumerate(saved, _SAVED):
            block += self._loaded(place, var)
        block += [*_moved([dead], [self._top]), *self._loaded(_CALLER, self._top)]
        return [*block, Release((dead, size)), *_moved(call.results, self._results[called])]

    def statement(self, statement: Statement, inside: Subroutine | None = None) -> Block:
        match statement:
            case Call():
                return self.call(statement)
            case Allocate():
                statement.args += (self._top,)
            case Return() if inside:
                results = _moved(self._results[inside], statement.args)
                return [*results, Jump((), self._exit[inside], [])]
        return [statement]

    def subroutine(self, own: Subroutine) -> Block:
        rewrite(own.body, lambda statement: self.statement(statement, own))
        *others, last = self._calls[own]
        block = [
            self._entry[own],
            *own.body,
            self._exit[own],
            *self._loaded(_PLACE, place := Var(INT)),
        ]
        for number, call in enumerate(others):
            test = Assign((place, Const(number, INT)), Var(BOOL), ops.EQUAL)
            block += [test, If((test.target,), [Jump((), self._after[call], [])], [])]
        return [*block, Jump((), self._after[last], [])]


def lower_calls(body: Block, needs: Mapping[Statement, Needs]) -> None:
    if not (subroutines := list(each_of(Subroutine, body))):
        return
    lowering, end = _Lowering(body, needs), Label(())
    body[:] = [each for each in body if each not in subroutines]
    rewrite(body, lowering.statement)
    body.append(Jump((), end, []))
    body += [*(each for own in subroutines for each in lowering.subroutine(own)), end]
