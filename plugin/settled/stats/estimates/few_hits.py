"""The end of an interval that faces a bound, where few samples lie away from that bound.

The mean less its half-width allows for a jump below the bound, which cannot happen. The stop rule
does not read these ends: it goes by the half-width, which is the distance to the other end.
"""

import math

from settled.stats.moments import Moments

_MOST_HITS = 100  # from here on the half-width gives nearly the same end


def _least_mean(distance: float, square: float, n: float, tail: float) -> float:
    """Clopper and Pearson's, for the equal jumps that have this mean and mean square."""
    from scipy.special import betaincinv  # slow to import, and only few hits need it

    jump = square / distance
    hits = min(n * distance / jump, n, _MOST_HITS)
    return jump * float(betaincinv(hits, n - hits + 1, tail))


def _bounds_shown(moments: Moments, tail: float) -> tuple[float, float]:
    """Zero, if too many hits lie on one side of it for chance."""
    one_sided = 0.5**moments.nonzero < tail
    return (
        0 if one_sided and moments.lowest[0] == 0 else -math.inf,
        0 if one_sided and moments.highest[0] == 0 else math.inf,
    )


def limits_of_mean(
    moments: Moments, bounds: tuple[float, float] | None, stderr: float, z: float
) -> tuple[float, float] | None:
    """None if the samples lie too far from any bound to give one."""
    if not stderr > 0:
        return None
    tail, variance = math.erfc(z / math.sqrt(2)) / 2, moments.central[0] / moments.count
    # Korn and Graubard: correlated samples count as fewer independent ones.
    n = min(moments.count, variance / stderr / stderr + 1)
    limits = [-math.inf, math.inf]
    for end, bound in enumerate(bounds or _bounds_shown(moments, tail)):
        distance = abs(moments.mean - bound)
        square = variance + distance * distance
        if distance > 0 and n * distance * distance < 2 * _MOST_HITS * square < math.inf:
            limits[end] = bound + (1, -1)[end] * _least_mean(distance, square, n, tail)
    return (limits[0], limits[1]) if any(map(math.isfinite, limits)) else None
