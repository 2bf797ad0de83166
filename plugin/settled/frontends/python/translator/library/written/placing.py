"""How `loc` and `scale` make a distribution of scipy.stats from its standard form."""

from typing import NamedTuple

from . import Array, Function, Number, Rng, corrected, kind, mapped, np, undefined


def _positive(x: Number) -> Number:
    if not x > 0:
        raise ValueError("a distribution's scale and shape must be positive")
    return x


def _all_positive(*shapes: Number) -> None:
    for shape in shapes:
        _positive(shape)


class Standard(NamedTuple):
    """Each function takes the shapes last. A method that it lacks is not supported."""

    rvs: Function  # asks `rng` for what SciPy's does, since a replay runs that
    cdf: Function = None
    sf: Function = None
    logpdf: Function = None
    logpmf: Function = None
    ppf: Function = None
    isf: Function = None
    moments: Function = None  # the mean and the variance
    check: Function = _all_positive  # of the shapes
    is_count: bool = False  # then it has no `scale`
    is_angle: bool = False  # its draws wrap around, once they are placed


def at_each(check: Function, located: Function, standard: Function, *given: Array) -> Array:
    def at(x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
        check(*shapes)
        return located(standard, x, loc, scale, *shapes)

    return mapped(at, *given)


def probability(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    standard = (x - loc) / _positive(scale)
    return standard if standard != standard else form(standard, *shapes) * 1.0


def log_density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return probability(form, x, loc, scale, *shapes) - np.log(scale)


def density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return np.exp(probability(form, x, loc, scale, *shapes)) / scale


def point(form: Function, q: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    with np.errstate():
        standard = form(chance(q) * 1.0, *shapes)
    undefined(standard != standard, "this distribution has no such point")
    return loc + _positive(scale) * standard


def interval(ppf: Function, level: Array, *given: Array) -> tuple[Array, Array]:
    level = mapped(chance, level)
    return ppf((1 - level) / 2, *given), ppf((1 + level) / 2, *given)


def _moment(form: Function, which: int, *shapes: Number) -> Number:
    with np.errstate():
        standard = form(*[np.multiply(shape, 1.0) for shape in shapes])[which]
    undefined(standard != standard, "this distribution has no such moment")
    return standard


def mean(form: Function, _: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return loc + _positive(scale) * _moment(form, 0, *shapes)


def variance(form: Function, _: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    standard = _moment(form, 1, *shapes) * _positive(scale) * scale
    return standard if loc == loc else standard * np.nan


def deviation(form: Function, _: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return np.sqrt(variance(form, _, loc, scale, *shapes))


def _broadcast(total: Array, *others: Array) -> Array:
    return _broadcast(np.add(total, others[0]), *others[1:]) if others else total


def _all_zero(scale: Array) -> Number:
    return scale == 0 if np.isscalar(scale) else not np.any(scale)


def variates(
    check: Function, form: Function, rng: Rng, size: Array, loc: Array, scale: Array, *shapes: Array
) -> Array:
    def is_valid(scale: Number, *shapes: Number) -> bool:
        check(*shapes)
        if not scale >= 0:
            raise ValueError("a distribution's scale cannot be negative")
        return True

    mapped(is_valid, scale, *shapes)
    if size is None and np.ndim(_broadcast(loc, scale, *shapes)) > 0:
        size = np.shape(_broadcast(loc, scale, *shapes))
    if _all_zero(scale):  # SciPy then draws nothing
        standard = 0.0 if size is None else np.zeros(size)
    else:
        standard = form(rng, size, *shapes)
    drawn = np.add(np.multiply(standard, scale), loc)
    is_count = kind(standard) != "f"
    return drawn.astype(int) if corrected("rvs", is_count and kind(drawn) == "f") else drawn


def wrapped(angle: Array) -> Array:
    return np.remainder(angle + np.pi, 2 * np.pi) - np.pi


def chance(p: Number) -> Number:
    if not 0 <= p <= 1:
        raise ValueError("a probability must be from 0 to 1")
    return p
