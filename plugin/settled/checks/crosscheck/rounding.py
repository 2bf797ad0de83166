"""Whether rounding can explain what a sample shows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from types import FunctionType

from settled.checks.crosscheck.nudging import Nudge, Watch, watched
from settled.checks.crosscheck.observing import Observation, Sample, distance
from settled.frontends.python.translator.reading.capsule import Source

_POWERS = (0.7, 0.85, 1)  # from the error of a special function, down to a last place
_MARGIN = 30  # a few nudges can fall short of the worst
_CHAOS = 1e-3  # a value that a nudge moves this far has lost its digits
_RESIDUAL = 1e-9  # one that stays below this may be all rounding, and shows no chaos

Trail = Sequence[tuple[object, float]]


def _is_chaotic(plain: Trail, nudged: Trail) -> bool:
    """Judged as far as the two take the same path."""
    sizes, moves = defaultdict[object, float](float), defaultdict[object, float](float)
    for (site, a), (other, b) in zip(plain, nudged, strict=False):
        if site != other:
            break
        if math.isfinite(a):
            sizes[site] = max(sizes[site], abs(a))
            moves[site] = max(moves[site], distance(a, b))
    return any(moves[site] > _CHAOS * size for site, size in sizes.items() if size > _RESIDUAL)


def _trail(seen: Observation) -> Trail:
    return [(pair.subject, pair.python or 0) for pair in seen.pairs]


def _path(seen: Observation) -> object:
    return seen.parting, seen.unused, [pair.subject for pair in seen.pairs]


class Discrepancy:
    """A sample in which CPython and the kernel differ."""

    def __init__(self, sample: Sample, seen: Observation) -> None:
        self._sample, self._seen = sample, seen
        self._open = {place: pair for place, pair in enumerate(seen.pairs) if pair.differs}

    def _is_settled_by(self, plain: Observation, nudged: Observation) -> bool:
        if _path(plain) != _path(nudged) or _is_chaotic(_trail(plain), _trail(nudged)):
            return True
        for place, (a, b) in enumerate(zip(plain.pairs, nudged.pairs, strict=True)):
            pair = self._open.get(place)
            if pair and pair.gap <= _MARGIN * distance(a.python, b.python):
                del self._open[place]
        return not (self._open or self._seen.parting)

    def is_explained_by_draws(self, function: FunctionType) -> bool:
        """The quick test, which is enough for most chaotic models."""
        return self._is_settled_by(self._seen, self._sample.observe(function, Nudge(_POWERS[0], 1)))

    def is_explained_by_calls(self, sources: list[Source]) -> bool:
        """Rounding may begin in any call, and an output may hide the chaos behind it."""
        plain = self._sample.observe(watched(sources, first := Watch()))
        if first.is_open or (plain.parting and plain.parting != self._seen.parting):
            return True  # the second leaves nothing to measure with
        for nudge in (Nudge(power, sign) for power in _POWERS for sign in (1, -1)):
            nudged = self._sample.observe(watched(sources, watch := Watch(nudge, first)))
            if _is_chaotic(first.trail, watch.trail):
                return True
            if not watch.is_endless and self._is_settled_by(plain, nudged):
                return True
        return False

    @property
    def remainder(self) -> str:
        left = Observation(list(self._open.values()), self._seen.parting)
        return "; ".join(left.differences)
