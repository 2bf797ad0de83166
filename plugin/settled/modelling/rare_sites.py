"""Which of a translated model's draws may decide a branch that its first samples do not meet.

Each comparison is worked out along one draw's quantiles, with the other draws at their medians.
What changes as a sample runs is guessed. This only chooses what a probe then measures.
"""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.modelling.tail_bins import Floats
from settled.translator.passes.thresholds import LAWS, Step, Thresholds

# Values have three axes: the point, one of four guesses, and the place in the draw's law.
_TAILS: Floats = np.ldexp(1.0, -np.arange(1, 47))
_UPPER = np.repeat([False, True], len(_TAILS))
_GUESSES = 4
_TAKES_FIRST, _TAKES_LEAST = (np.arange(_GUESSES)[:, None] & bit == 0 for bit in (1, 2))

_MEETINGS = 8  # the least that are expected of a branch that is not rare
_UNCOMMON = 0.02  # several such branches together can make a rare one
_MOST_TOGETHER = 3
_SURELY_RARE = 16  # how much less likely those must be together, as they may be unrelated
_DEPTH = 2**-10  # of the probe, beyond the least chance
_LEAST_TAIL = 2**-50
_LARGEST_MEAN_COUNT, _LARGEST_COUNT = 16, 64  # as in tilt.hpp

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("lesser", "bit_and"), np.minimum),
    **dict.fromkeys(("greater", "bit_or"), np.maximum),
    "copy": np.positive,
    "select": np.where,
    "integer_power": np.power,
}
_SPECIAL = {"erf", "erfc", "ndtr", "ndtri", "log_ndtr", "expit", "logit", "gamma"}


class Tilting(NamedTuple):
    sites: int  # a bit for each
    least_tail: float


def _count(none: Floats, first: Floats, fall: Floats | float, below: Floats) -> Floats:
    """As Tilt::count."""
    found, left = np.zeros(np.broadcast(none, below).shape), below - none
    for k in range(_LARGEST_COUNT):
        if not (left > 0).any():
            break
        found += left > 0
        none = none * (first - k * fall) / (k + 1)
        left = left - none
    return found


def _quantile(law: str, tail: Floats, upper: NDArray[np.bool_], *args: Floats) -> Floats:
    below, exponential = np.where(upper, 1 - tail, tail), -np.log(np.where(upper, tail, 1 - tail))
    match law, args:
        case "normal", ():
            return np.array([NormalDist().inv_cdf(each) for each in below.tolist()])
        case "exponential", ():
            return exponential
        case "below", (n,):
            return np.where(upper, n - 1 - np.floor(tail * n), np.floor(tail * n))
        case "geometric", (p,):
            return 1 + np.floor(exponential / -np.log1p(-p))
        case "poisson", (mean,):
            small = mean <= _LARGEST_MEAN_COUNT
            return np.where(small, _count(np.where(small, np.exp(-mean), 1), mean, 0, below), mean)
        case "binomial", (n, p):
            rarer = np.minimum(p, 1 - p)
            small, odds = n * rarer <= _LARGEST_MEAN_COUNT, rarer / (1 - rarer)
            none = np.where(small, np.exp(n * np.log1p(-rarer)), 1)
            found = np.where(small, np.minimum(_count(none, n * odds, odds, below), n), n * rarer)
            return np.where(p > 0.5, n - found, found)
    return below


def _guesses_of_items(items: NDArray[Any]) -> Floats:
    """Those that are nearest to a chance of 0 and of 1, or else the largest."""
    positive, short = items[items > 0], items[items < 1] if (items <= 1).all() else items
    return np.where(_TAKES_LEAST, positive.min() if positive.size else 1, short.max(initial=0))


def _operation(name: str, arguments: int) -> Callable[..., Any] | None:
    if name in _SPECIAL:
        from scipy import special  # slow to import

        return getattr(special, name)  # type: ignore[no-any-return]
    own = getattr(np, name, None)
    return _OPERATIONS.get(name, own if getattr(own, "nin", None) == arguments else None)


class _Evaluator:
    def __init__(self, steps: tuple[Step, ...], given: Callable[[str], list[Any]]) -> None:
        self._steps, self._given = steps, given
        self._known: dict[tuple[int, int | None], Floats] = {}

    def value(self, number: int, site: int | None) -> Floats:
        """Along the quantiles of that site's draw."""
        step = self._steps[number]
        if (key := (number, site if site in step.sites else None)) not in self._known:
            self._known[key] = np.asarray(self._compute(step, key[1]), float)
        return self._known[key]

    def _compute(self, step: Step, site: int | None) -> Any:
        args = [self.value(number, site) for number in step.inputs]
        match step.kind:
            case "constant":
                return step.detail
            case "parameter":
                return np.reshape(self._given(step.detail), (-1, 1, 1))
            case "items":
                arrays = self._given(step.detail) if isinstance(step.detail, str) else [step.detail]
                distinct = {id(each): each for each in arrays}
                guesses = {key: _guesses_of_items(each) for key, each in distinct.items()}
                return [guesses[id(each)] for each in arrays]
            case "either":  # the first and the last value that a variable is given
                first, last = (site in self._steps[number].sites for number in step.inputs)
                return np.where(_TAKES_FIRST if first == last else first, *args)
            case "crosses":  # so that the other one is the lesser
                usual = np.subtract(*(self.value(number, None) for number in step.inputs))
                return (args[0] - args[1]) * usual < 0
            case "cast":
                return {"b": args[0] != 0, "f": args[0]}.get(step.detail, np.trunc(args[0]))
            case "leaves_end":
                (count, *trials), median = args, self.value(step.inputs[0], None)
                return (count != median) & ((median == 0) | (median == (*trials, 0)[0]))
            case law if law in LAWS and step.detail == site:
                return _quantile(law, np.tile(_TAILS, 2), _UPPER, *args)
            case law if law in LAWS:
                return _quantile(law, _TAILS[:1], _UPPER[:1], *args)
        operation = _operation(step.kind, len(args))
        return operation(*args) if operation else 1


def _ends_to_heed(law: str, test: Step) -> list[bool]:
    """The lower and the upper. An endless tail passes any value that is only guessed."""
    if not test.is_guess or law in ("uniform", "below") or test.kind == "leaves_end":
        return [True, True]
    return [law in ("exponential", "geometric"), False]


def _least_chances(
    thresholds: Thresholds, given: Callable[[str], list[Any]], points: int
) -> dict[int, Floats]:
    """By site, and then by point: of the rarest outcome that its draw decides."""
    evaluator, least = _Evaluator(thresholds.steps, given), dict[int, Floats]()
    laws = {step.detail: step.kind for step in thresholds.steps if step.kind in LAWS}
    for number in thresholds.tests:
        for site in (test := thresholds.steps[number]).sites:
            if not any(heeded := _ends_to_heed(laws[site], test)):
                continue
            outcomes = np.broadcast_to(
                evaluator.value(number, site), (points, _GUESSES, len(_UPPER))
            )
            unusual = (outcomes != outcomes[..., :1]).reshape(points, _GUESSES, 2, -1)[:, :, heeded]
            chances = np.where(unusual.any(axis=-1), _TAILS[unusual.argmax(axis=-1)], 1)
            least[site] = np.minimum(least.get(site, 1), chances.min(axis=(1, 2)))
    return least


def tiltings(
    thresholds: Thresholds, given: Callable[[str], list[Any]], points: int, samples: int
) -> list[Tilting | None]:
    """For each point, if a branch may be rare in this many samples.

    given() has a parameter's value at each point.
    """
    with np.errstate(all="ignore"):
        least = _least_chances(thresholds, given, points)
    by_site, rare = {site: each.tolist() for site, each in least.items()}, _MEETINGS / samples

    def tilting(point: int) -> Tilting | None:
        chances = {site: own[point] for site, own in by_site.items() if own[point] < _UNCOMMON}
        once = sorted(own for site, own in chances.items() if site not in thresholds.repeated)
        together = _SURELY_RARE * math.prod(once[:_MOST_TOGETHER])
        if not chances or min(together, *chances.values()) >= rare:
            return None
        sites = sum({1 << site % 64 for site in chances})
        return Tilting(sites, max(min(chances.values()) * _DEPTH, _LEAST_TAIL))

    return list(map(tilting, range(points)))
