"""Works out a translated model's thresholds roughly, for many points at once.

Values have three axes: the point, the guess at what only a run would know, and the place in one
draw's law.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from settled.frontends.python.translator.passes.thresholds import Step
from settled.frontends.python.translator.primitives import ops
from settled.frontends.python.translator.primitives.laws import Law
from settled.frontends.python.translator.primitives.operation import Operation
from settled.frontends.python.translator.primitives.quantiles import Floats, Tail

Given = Callable[[str], list[Any]]  # a parameter's value at each point

TAILS: Floats = np.ldexp(1.0, -np.arange(1, 47))
SCENARIOS = 64

_UPPER = np.repeat([False, True], len(TAILS))
_TAKES_FIRST, _TAKES_LEAST = (np.arange(4)[:, None] & bit == 0 for bit in (1, 2))
_ROUNDED_ONE = 1e-13


def _quantile(law: Law, at: Tail, args: list[Floats]) -> ArrayLike:
    assert law.quantile  # only such draws are traced
    return law.quantile(at, *args)


def _extremes(items: NDArray[Any]) -> list[float]:
    """The least, the least above zero, and the largest; of chances, the largest below one."""
    are_chances = (items <= 1 + _ROUNDED_ONE).all()
    positive, short = items[items > 0], items[items < 1 - _ROUNDED_ONE] if are_chances else items
    return [items.min(initial=0), positive.min() if positive.size else 1, short.max(initial=0)]


class _Sketch:
    def __init__(self, steps: tuple[Step, ...], given: Given) -> None:
        self._steps, self._given = steps, given
        self._known: dict[tuple[int, int | None], Floats] = {}

    def value(self, number: int, site: int | None = None) -> Floats:
        def key(number: int) -> tuple[int, int | None]:
            return number, site if site in self._steps[number].sites else None

        waiting = [number]  # a long model would be too deep for recursion
        while waiting:
            inputs = self._steps[step := waiting[-1]].inputs
            if lacking := [each for each in inputs if key(each) not in self._known]:
                waiting += lacking
            elif key(waiting.pop()) not in self._known:
                found = self._compute(*key(step), [self._known[key(each)] for each in inputs])
                self._known[key(step)] = np.asarray(found, float)
        return self._known[key(number)]

    def _compute(self, number: int, site: int | None, args: list[Floats]) -> Any:
        match self._steps[number]:
            case Step("constant", detail=int() | float() as value):
                return value
            case Step("parameter", detail=str(name)):
                return np.reshape(self._given(name), (-1, 1, 1))
            case Step("earlier") | Step(ops.CAST, detail="f"):
                return args[0]
            case Step(ops.CAST, detail=kind):
                return args[0] != 0 if kind == "b" else np.trunc(args[0])
            case Step(Operation(sketch=sketch)) if sketch:
                return sketch(*args)
        return 1

    def _items(self, step: Step) -> Floats:
        """Their extremes, on a first axis."""
        arrays = self._given(step.detail) if isinstance(step.detail, str) else [step.detail]
        distinct = {id(each): each for each in arrays}
        extremes = {key: _extremes(np.asarray(each)) for key, each in distinct.items()}
        return np.transpose([extremes[id(each)] for each in arrays]).reshape(3, -1, 1, 1)


class AlongOneDraw(_Sketch):
    """Along the quantiles of a site's draw, from the lower tail's and then the upper's TAILS.

    The other draws are at their medians.
    """

    def _compute(self, number: int, site: int | None, args: list[Floats]) -> Any:
        match step := self._steps[number]:
            case Step("items"):
                return np.where(_TAKES_LEAST, *self._items(step)[1:])
            case Step("either"):
                first, last = (site in self._steps[step.inputs[end]].sites for end in (0, -1))
                return np.where(_TAKES_FIRST if first == last else first, args[0], args[-1])
            case Step("crosses"):  # so that the other one is the lesser
                return (args[0] - args[1]) * np.subtract(*map(self.value, step.inputs)) < 0
            case Step("leaves_end"):
                (count, *trials), median = args, self.value(step.inputs[0])
                return (count != median) & ((median == 0) | (median == (*trials, 0)[0]))
            case Step(Law() as law) if step.site == site:
                return _quantile(law, Tail(np.tile(TAILS, 2), _UPPER), args)
            case Step(Law() as law):
                return _quantile(law, Tail(TAILS[:1], _UPPER[:1]), args)
        return super()._compute(number, site, args)


@cache
def _scattered(number: int) -> Floats:
    """A step's own numbers between 0 and 1, one for each scenario. They are the same everywhere."""
    words = np.random.PCG64(number).random_raw(SCENARIOS)
    return (np.argsort(words)[:, None] + 0.5) / SCENARIOS


class EveryWay(_Sketch):
    """In scenarios in which each branch is as likely as any other, and the draws are ordinary.

    They come in pairs, which take one path with different draws.
    """

    def _compute(self, number: int, site: int | None, args: list[Floats]) -> Any:
        def any_of(options: Any) -> Any:
            paired = _scattered(number)[::2].repeat(2, axis=0)
            return np.choose((paired * len(options)).astype(int), options)

        match step := self._steps[number]:
            case Step("items"):
                return any_of(self._items(step))
            case Step("either"):
                options = zip(args, step.inputs, strict=True)
                known = [x for x, n in options if self._steps[n].is_known]
                return any_of(known or args)
            case Step(Operation(compares=True)) if step.sites or step.is_carried:
                return any_of([0, 1])
            case Step(Law() as law):
                return _quantile(law, Tail(_scattered(number), _UPPER[:1]), args)
        return super()._compute(number, site, args)
