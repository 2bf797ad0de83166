"""Finds the comparisons that a draw decides, with the arithmetic behind them and the outputs.

The result is data, from which the host can tell for any parameters how rarely each goes one way.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from ..form import (
    Assign,
    Block,
    Check,
    Const,
    Draw,
    Load,
    Loop,
    Operand,
    Parallel,
    Parameter,
    SetOutput,
    Statement,
    Storage,
    Store,
    Subroutine,
    Var,
    Yield,
    each_of,
    walk,
)
from ..primitives import ops
from ..primitives.laws import Law
from ..primitives.operation import Operation

# Where else a value can come from, and the tests that are no operation.
Origin = Literal["unknown", "constant", "parameter", "items", "either", "earlier"]
Kind = Operation | Law | Origin | Literal["crosses", "leaves_end"]
Inputs = tuple[int, ...]  # the numbers of earlier steps
Detail = float | str | NDArray[Any] | None  # a constant, a parameter's name, items, a cast's kind

_DEEPEST = 60
_MOST_OPTIONS = 8


class Step(NamedTuple):
    """One value."""

    kind: Kind
    inputs: Inputs = ()
    detail: Detail = None
    site: int | None = None  # of a draw
    sites: frozenset[int] = frozenset()  # of the draws that it depends on
    is_guess: bool = False  # it depends on the path that a sample takes
    is_carried: bool = False  # it depends on a loop's earlier rounds, or on an item of a table
    is_known: bool = True  # all of it could be traced


@dataclass(frozen=True)
class Thresholds:
    steps: tuple[Step, ...] = ()
    tests: tuple[int, ...] = ()  # the steps that compare
    outputs: tuple[tuple[str, int], ...] = ()  # their names and steps
    repeated: frozenset[int] = frozenset()  # the sites in a loop, but for a chain's own


def draw_sites(body: Block) -> dict[Draw, int]:
    draws = (draw for draw in each_of(Draw, body) if draw.law.quantile)
    return {draw: site for site, draw in enumerate(draws)}


class _Tracer:
    def __init__(self, body: Block) -> None:
        self.steps = [Step("unknown", is_guess=True, is_carried=True, is_known=False)]
        self.sites = draw_sites(body)
        self._traced: dict[Operand | Storage, int] = {}
        self._sources: dict[Var | Storage, list[Statement]] = defaultdict(list)
        for each in walk(body):
            for target in (each.storage,) if isinstance(each, Store) else each.targets():
                self._sources[target].append(each)

    def add(
        self, kind: Kind, inputs: Inputs = (), detail: Detail = None, site: int | None = None
    ) -> int:
        earlier = [self.steps[number] for number in inputs]
        if kind is ops.SELECT and earlier[0].is_carried:
            return self.add("either", inputs[1:])
        sites = frozenset([] if site is None else [site]).union(*(each.sites for each in earlier))
        is_guess = kind in ("either", "earlier") or any(each.is_guess for each in earlier)
        is_carried = kind in ("items", "earlier") or any(each.is_carried for each in earlier)
        is_known = (any if kind == "either" else all)(each.is_known for each in earlier)
        self.steps.append(Step(kind, inputs, detail, site, sites, is_guess, is_carried, is_known))
        return len(self.steps) - 1

    def trace(self, thing: Operand | Storage, depth: int = 0) -> int:
        if thing not in self._traced and depth < _DEEPEST:
            self._traced[thing] = 0  # for whatever it depends on in turn
            self._traced[thing] = self._first_trace(thing, depth + 1)
        return self._traced.get(thing, 0)

    def _first_trace(self, thing: Operand | Storage, depth: int) -> int:
        if isinstance(thing, Const):
            return self.add("constant", detail=thing.value)
        if isinstance(thing, Storage) and not thing.is_local:
            return self.add("items", detail=thing.parameter or thing.content)
        match self._sources[thing]:
            case [only]:
                return self._result(only, depth)
            case [first, *later]:
                start = self._result(first, depth)
                self._traced[thing] = self.add("earlier", (start,))  # a loop's first round
                options = (self._result(each, depth) for each in later[-_MOST_OPTIONS:])
                return self.add("either", (start, *options))
        return 0

    def _result(self, statement: Statement, depth: int) -> int:
        def inputs() -> tuple[int, ...]:
            return tuple(self.trace(arg, depth) for arg in statement.args)

        match statement:
            case Parameter():
                return self.add("parameter", detail=statement.name)
            case Load():
                return self.trace(statement.storage, depth)
            case Store():
                return self.trace(statement.args[1], depth)
            case Assign(operation=ops.CAST):
                return self.add(ops.CAST, inputs(), statement.target.type.kind)
            case Assign():
                return self.add(statement.operation, inputs())
            case Draw() if statement in self.sites:
                return self.add(statement.law, inputs(), site=self.sites[statement])
        return 0


def find_thresholds(body: Block) -> Thresholds:
    tracer, tests = _Tracer(body), []
    used = {arg for each in walk(body) if not isinstance(each, Check) for arg in each.args}
    for each in walk(body):
        for target in each.targets():  # in order, so that few traces are deep
            tracer.trace(target)
        if isinstance(each, Assign) and each.target in used:
            if each.operation.compares:
                tests.append(tracer.add(each.operation, tuple(map(tracer.trace, each.args))))
            elif each.operation in (ops.LESSER, ops.GREATER):
                tests.append(tracer.add("crosses", tuple(map(tracer.trace, each.args))))
        elif isinstance(each, Draw) and each.law.is_count:
            # A binomial's other end is its first argument.
            inputs = tuple(map(tracer.trace, (each.target, *each.args[:-1])))
            tests.append(tracer.add("leaves_end", inputs))
    if not (tests := [number for number in tests if tracer.steps[number].sites]):
        return Thresholds()
    outputs = tuple(
        (each.names[0], tracer.trace(each.args[-1])) for each in each_of(SetOutput, body)
    )
    loops = (each.body for each in walk(body) if isinstance(each, Loop | Parallel | Subroutine))
    inner = (own for own in loops if not any(each_of(Yield, own)))
    repeated = frozenset(tracer.sites[draw] for own in inner for draw in draw_sites(own))
    return Thresholds(tuple(tracer.steps), tuple(tests), outputs, repeated)
