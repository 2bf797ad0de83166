"""Which of a translated model's draws may decide a branch that its first samples do not meet."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.frontends.python.rare_branches.sketching import (
    SCENARIOS,
    TAILS,
    AlongOneDraw,
    EveryWay,
    Given,
)
from settled.frontends.python.translator.passes.thresholds import Step, Thresholds
from settled.frontends.python.translator.primitives.laws import Law
from settled.frontends.python.translator.primitives.quantiles import Floats

MEETINGS = 8  # the least that are expected of a branch that is not rare
TILTED_SITES = 64  # that Tilt tells apart; later ones share their bits

_MOST_DRAWS = 4  # beyond this, no one draw decides a comparison
_UNCOMMON = 0.02
_DEPTH = 2**-10  # of a probe, beyond the least chance
_NEAREST_DEPTH, _FARTHEST_DEPTH = 2**-30, 2**-50
_LEAP = 2.4  # times the root of the samples: how many of an output's ordinary steps make a jump
_ROUNDING = 1e-13
_LEAST_SPELT_OUT = 2**-30


class Tilting(NamedTuple):
    sites: int  # a bit for each
    farthest_tail: float


def _ends_to_heed(law: Law, test: Step) -> list[bool]:
    """The lower and the upper. An endless tail passes any value that is only guessed."""
    return list(law.abrupt_ends) if test.is_guess and test.kind != "leaves_end" else [True, True]


def _laws(steps: Iterable[Step]) -> dict[int | None, Law]:
    return {step.site: step.kind for step in steps if isinstance(step.kind, Law)}


def _least_chances(
    steps: tuple[Step, ...], tests: Iterable[int], given: Given, points: int
) -> dict[int, Floats]:
    """By site, and then by point: of the rarest outcome that its draw decides."""
    sketch, laws, least = AlongOneDraw(steps, given), _laws(steps), dict[int, Floats]()
    for number in tests:
        for site in test.sites if len((test := steps[number]).sites) <= _MOST_DRAWS else ():
            if not any(heeded := _ends_to_heed(laws[site], test)):
                continue
            outcomes = sketch.value(number, site) + np.zeros((1, 1, 2 * len(TAILS)))
            unusual = (outcomes != outcomes[..., :1]).reshape(*outcomes.shape[:2], 2, -1)
            chances = np.where(unusual.any(axis=-1), TAILS[unusual.argmax(axis=-1)], 1)
            own = np.broadcast_to(chances[..., heeded].min(axis=(1, 2)), points)
            least[site] = np.minimum(least.get(site, 1), own)
    return least


def _median(steps: Floats, size: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """Of each row's steps that are more than rounding, and how many those are."""
    steps = np.sort(np.where(steps > _ROUNDING * size, steps, np.nan), axis=1)
    count = np.isfinite(steps).sum(axis=1)
    return steps[np.arange(len(steps)), np.maximum(count - 1, 0) // 2], count


def _leaps(values: Floats, samples: int) -> NDArray[np.bool_]:
    """By point: whether some scenarios lie far from the rest, beside an ordinary step.

    That is what other draws do on one path, or else the usual gap between paths.
    """
    values = np.where(np.isfinite(values), values, np.nan)
    size, gaps = np.fmax.reduce(np.abs(values), axis=1, keepdims=True), np.diff(np.sort(values))
    on_one_path, _ = _median(np.abs(values[:, ::2] - values[:, 1::2]), size)
    gap, count = _median(gaps, size)
    ordinary = np.fmin(on_one_path / 2, gap * np.maximum(count / 16, 1))
    return np.asarray(np.fmax.reduce(gaps, axis=1) > _LEAP * samples**0.5 * ordinary)


@np.errstate(all="ignore")
def tiltings(
    thresholds: Thresholds, outputs: Collection[str], given: Given, points: int, samples: int
) -> list[Tilting | None]:
    """For each point that is worth a probe, before a run of this many samples.

    It is if one draw seldom takes a branch, or if some branch makes one of these outputs leap.
    """
    steps, leaps = thresholds.steps, np.zeros(points, bool)
    least, sketch = _least_chances(steps, thresholds.tests, given, points), EveryWay(steps, given)
    for number in (number for name, number in thresholds.outputs if name in outputs):
        values = sketch.value(number) + np.zeros((1, SCENARIOS, 1))
        leaps |= _leaps(values[..., 0], samples)
    tested = {site for number in thresholds.tests for site in steps[number].sites}
    rarest = np.min([np.ones(points), *least.values()], axis=0)

    def tilting(point: int) -> Tilting:
        depth = max(float(rarest[point]) * _DEPTH, _FARTHEST_DEPTH)
        sites = {site for site, chances in least.items() if chances[point] < _UNCOMMON}
        if leaps[point]:
            sites, depth = tested, min(depth, _NEAREST_DEPTH)
        return Tilting(sum({1 << site % TILTED_SITES for site in sites}), depth)

    worthwhile = leaps | (rarest < MEETINGS / samples)
    return [tilting(point) if wanted else None for point, wanted in enumerate(worthwhile.tolist())]


@np.errstate(all="ignore")
def plain_chances(thresholds: Thresholds, given: Given, points: int) -> list[float]:
    """By point: the least chance that is spelt out for a whole sample, or for a chain's step."""
    steps, laws = thresholds.steps, _laws(thresholds.steps)

    def is_plain(test: Step) -> bool:
        # A tiny chance of a law that is not flat is often only a safeguard.
        is_spelt_out = test.kind == "leaves_end" or all(laws[n].is_flat for n in test.sites)
        is_repeated = bool(test.sites & thresholds.repeated)
        return is_spelt_out and not (test.is_carried or is_repeated or test.kind == "crosses")

    tests = [number for number in thresholds.tests if is_plain(steps[number])]
    chances = np.array([np.ones(points), *_least_chances(steps, tests, given, points).values()])
    return list(np.where(chances < _LEAST_SPELT_OUT, 1, chances).min(axis=0).tolist())
