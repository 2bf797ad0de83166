"""The root of a function of one number, by Brent's method (1973)."""

from typing import NamedTuple

from . import Function, Number, np, written

_LEAST_RTOL = 2.0**-50


class _Point(NamedTuple):
    x: Number
    y: Number


def _at(f: Function, x: Number, args: Number) -> _Point:
    y = float(f(x, *args) if isinstance(args, tuple) else f(x, args))
    if y != y:
        raise ValueError("the function's value is NaN, so brentq cannot go on")
    return _Point(x, y)


def _interpolated_step(best: _Point, last: _Point, opposite: _Point) -> Number:
    """To where x, as a line or a parabola in y through these, has y = 0."""
    with np.errstate():
        near = np.divide(last.y - best.y, last.x - best.x)
        if last.x == opposite.x:
            return float(-best.y / near)
        far = np.divide(opposite.y - best.y, opposite.x - best.x)
        return float(best.y * (last.y / far - opposite.y / near) / (opposite.y - last.y))


@written("brentq", "scipy.optimize")
def brentq(
    f: Function,
    a: Number,
    b: Number,
    args: Number = (),
    xtol: Number = 2e-12,
    rtol: Number = _LEAST_RTOL,
    maxiter: int = 100,
) -> Number:
    """It takes a step where SciPy's does, and so finds the same one of several roots."""
    if xtol <= 0 or rtol < _LEAST_RTOL:
        raise ValueError("brentq's `xtol` or `rtol` is too small")
    if maxiter < 0:
        raise ValueError("brentq's `maxiter` cannot be negative")
    last, best = _at(f, float(a), args), _at(f, float(b), args)
    if last.y == 0 or best.y == 0:
        return last.x if last.y == 0 else best.x
    if (last.y < 0) == (best.y < 0):
        raise ValueError("f(a) and f(b) must have different signs")
    opposite, step, earlier = last, 0.0, 0.0
    for _ in range(maxiter):
        if (last.y < 0) != (best.y < 0):
            opposite = last
            step = earlier = best.x - last.x
        if abs(opposite.y) < abs(best.y):
            last, best, opposite = best, opposite, best
        least = float(xtol + max(rtol, 4 * np.finfo(float).eps) * abs(best.x)) / 2
        half = (opposite.x - best.x) / 2
        if best.y == 0 or abs(half) < least:
            return best.x
        trial = np.inf
        if abs(earlier) > least and abs(best.y) < abs(last.y):
            trial = _interpolated_step(best, last, opposite)
        is_short = 2 * abs(trial) < min(abs(earlier), 3 * abs(half) - least)
        earlier, step = (step, trial) if is_short else (half, half)
        move = step if abs(step) > least else least if half > 0 else -least
        last, best = best, _at(f, best.x + move, args)
    raise RuntimeError("brentq has not converged in `maxiter` steps")
