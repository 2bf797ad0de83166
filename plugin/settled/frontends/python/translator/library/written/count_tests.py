"""SciPy's tests of proportions and of tables of counts.

Chances are compared as float64s in any precision, as equal ones must count as equal.
"""

from dataclasses import dataclass
from typing import NamedTuple

from . import Array, Double, Number, Whole, kind, np, require, special, stored, written
from .densities import binom_cdf, binom_logpmf, binom_sf
from .placing import chance
from .testing import Test, sides


@dataclass
class BinomialTest:
    k: int
    n: int
    statistic: float
    pvalue: Number


class Contingency(NamedTuple):
    statistic: Number
    pvalue: Number
    dof: int
    expected_freq: Array


def _both_tails(k: int, n: int, p: Number) -> Number:
    """Of the counts that are no likelier than k. Those beyond the mean are found by bisection."""
    if k == p * n:
        return 1.0
    trials, is_low = np.float64(n), k < p * n
    level = binom_logpmf(np.float64(k), trials, p) + 1e-7
    likelier, rare = (int(np.ceil(p * n)) - 1, n + 1) if is_low else (int(p * n) + 1, -1)
    while abs(rare - likelier) > 1:
        middle = (rare + likelier) // 2
        if binom_logpmf(np.float64(middle), trials, p) <= level:
            rare = middle
        else:
            likelier = middle
    return min(binom_cdf(min(k, rare), n, p) + binom_sf(max(k, rare) - 1, n, p), 1.0)


@written("binomtest", "scipy.stats")
def binomtest(k: int, n: int, p: Double = 0.5, alternative: str = "two-sided") -> BinomialTest:
    require(np.ndim(k) == 0 and np.ndim(n) == 0 and np.ndim(p) == 0, "binomtest takes numbers.")
    require(kind(k) != "f" and kind(n) != "f", "`k` and `n` must be integers.")
    k, n, p = int(k), int(n), np.float64(chance(p))
    if not (0 <= k <= n and n > 0):
        raise ValueError("binomtest needs 0 <= k <= n, and a trial")
    if sides(alternative) == 2:
        pvalue = _both_tails(k, n, p)
    else:
        pvalue = binom_cdf(k, n, p) if alternative == "less" else binom_sf(k - 1, n, p)
    return BinomialTest(k, n, k / n, np.float64(pvalue))


def _counts(table: Array) -> Array:
    require(np.ndim(table) == 2, "the table must be a matrix.")
    counts = stored(np.asarray(table))
    if np.any(counts < 0):
        raise ValueError("a table's counts cannot be negative")
    return counts


def _table_weights(a: int, b: int, c: int, d: int) -> Array:
    """Of all the tables with these margins, by their first count. The likeliest has 1."""
    least, most = a - min(a, d), a + min(b, c)
    mode = (a + b + 1) * (a + c + 1) // (a + b + c + d + 2)
    weights = np.ones(most - least + 1, np.float64)
    for x in range(mode, most):
        ratio = np.float64((a + b - x) * (a + c - x)) / ((x + 1) * (d - a + x + 1))
        weights[x + 1 - least] = weights[x - least] * ratio
    for x in range(mode, least, -1):
        ratio = np.float64(x * (d - a + x)) / ((a + b - x + 1) * (a + c - x + 1))
        weights[x - 1 - least] = weights[x - least] * ratio
    return weights


@written("fisher_exact", "scipy.stats")
def fisher_exact(table: Array, alternative: str = "two-sided") -> Test:
    counts = _counts(np.asarray(table).astype(int))
    require(counts.shape == (2, 2), "fisher_exact takes a table of 2 by 2 here.")
    a, b, c, d = counts[0, 0], counts[0, 1], counts[1, 0], counts[1, 1]
    weights, seen = _table_weights(int(a), int(b), int(c), int(d)), min(a, d)
    if sides(alternative) == 2:
        as_rare = np.sum(weights * (weights <= weights[seen] + weights[seen] * 1e-12))
    else:
        as_rare = np.sum(weights[: seen + 1] if alternative == "less" else weights[seen:])
    odds = np.nan if len(weights) == 1 else a * d / (b * c) if b * c else np.inf
    return Test(odds, as_rare / np.sum(weights))


@written("chi2_contingency", "scipy.stats")
def chi2_contingency(observed: Whole, correction: bool = True) -> Contingency:
    counts = _counts(np.asarray(observed).astype(float))
    expected = stored(np.outer(counts.sum(1), counts.sum(0)) / counts.sum())
    if counts.size == 0 or np.any(expected == 0):
        raise ValueError("a table cannot be empty, or have a row or a column of zeros")
    dof = (len(counts) - 1) * (counts.shape[1] - 1)
    gaps = np.maximum(np.abs(counts - expected) - (0.5 if dof == 1 and correction else 0.0), 0)
    statistic = np.sum(gaps**2 / expected) if dof else 0.0
    pvalue = special.gammaincc(dof / 2, statistic / 2) if dof else 1.0
    return Contingency(statistic, pvalue, dof, expected)
