"""The points at which a distribution has given tails. `below` and `above` add up to 1.

The lesser of the two has all its digits, so that is the one which is met.
"""

from . import Function, Number, np, special

_MOST_STEPS = 200
_ROUNDINGS = 64  # last places by which a tail may miss a probability that it equals


def _normal_point(below: Number, above: Number) -> Number:
    return np.copysign(special.ndtri(min(below, above)), below - above)


def positive_point(
    tail: Function,
    logpdf: Function,
    below: Number,
    above: Number,
    centre: Number,
    spread: Number,
    *shapes: Number,
) -> Number:
    """Newton's method on the logarithms of x and of tail(x, is_lower), which is a concave curve.

    It starts from a lognormal law, and halves its bracket where a step would leave that.
    """
    limits, is_lower, goal = np.finfo(float), below < above, min(below, above)
    if goal == 0:
        return 0.0 if is_lower else np.inf
    low, high = limits.tiny, limits.max
    x = centre * np.exp(spread * _normal_point(below, above))
    for _ in range(_MOST_STEPS):
        if not low < x < high:
            x = np.sqrt(low) * np.sqrt(high)
        mass = tail(x, is_lower, *shapes)
        if mass != mass:
            break
        excess = np.log(mass / goal) * (1 if is_lower else -1)
        low, high = (low, x) if excess > 0 else (x, high)
        step = -excess * np.exp(np.log(mass) - np.log(x) - logpdf(x, *shapes))
        if max(abs(excess), abs(step)) < np.sqrt(limits.eps) / 4:
            return x + x * step
        if high - low <= 4 * limits.eps * high:
            return 0.0 if low == limits.tiny else np.inf if high == limits.max else x
        x *= np.exp(step)
    return np.nan


def count_point(
    cdf: Function,
    sf: Function,
    most: Number,
    mean: Number,
    variance: Number,
    given: Number,
    is_below: bool,
    *shapes: Number,
) -> Number:
    """The least count with this much up to it, or no more beyond it. SciPy's starts from -1."""
    below, above = (given, 1 - given) if is_below else (1 - given, given)
    if below == 0 or above == 0:
        return -1.0 if below == 0 else most * 1.0
    eps = np.finfo(float).eps
    slack = _ROUNDINGS * eps * min(below, above)
    k = np.floor(max(mean + np.sqrt(variance) * _normal_point(below, above), 0))
    low, high, step = -1.0, np.inf, np.ceil(4 * eps * (k + 1))
    while low < k < high:
        if cdf(k, *shapes) >= below - slack if is_below else sf(k, *shapes) <= above + slack:
            high, k = k, k - step
        else:
            low, k = k, k + step
        step *= 2
        if not low < k < high:
            k = np.floor(low / 2 + high / 2)
    return high
