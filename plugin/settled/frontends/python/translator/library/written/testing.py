"""What SciPy's tests have in common."""

from typing import NamedTuple

from . import Array, Function, Number, np, require, special


class Test(NamedTuple):
    statistic: Number
    pvalue: Number


class Interval(NamedTuple):
    low: Number
    high: Number


def sample(a: Array) -> Array:
    require(np.ndim(a) == 1, "a test takes 1-D arrays here.")
    return np.asarray(a)


def sides(alternative: str) -> int:
    require(
        alternative in ("two-sided", "less", "greater"),
        "`alternative` must be 'two-sided', 'less' or 'greater'.",
    )
    return 2 if alternative == "two-sided" else 1


def lower_end(statistic: Number, alternative: str) -> Number:
    """For a law that is symmetric about 0. What lies below this point is one side's p-value."""
    if alternative == "two-sided":
        return -abs(statistic)
    return statistic if alternative == "less" else -statistic


def students_p(t: Number, df: Number, alternative: str) -> Number:
    tail = special.stdtr(df, lower_end(t, alternative))
    return 2 * tail if sides(alternative) == 2 else tail


def interval(
    ppf: Function, centre: Number, error: Number, alternative: str, level: Number, *shapes: Number
) -> Interval:
    """`ppf` takes the shapes first, as `stdtrit` does."""
    if not 0 <= level <= 1:
        raise ValueError("a confidence level must be from 0 to 1")
    with np.errstate():
        reach = -ppf(*shapes, (1 - level) / sides(alternative))
    below = np.inf if alternative == "less" else reach
    above = np.inf if alternative == "greater" else reach
    return Interval(centre - below * error, centre + above * error)
