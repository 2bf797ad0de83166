"""Ranks, and SciPy's tests of them."""

from . import Array, Number, along, np, require, special, undefined, written
from .sorting import sorting_order
from .testing import Test, lower_end, sample, sides

_MOST_FOR_EXACT = 8  # items in the smaller sample, where SciPy chooses the method


def _ranked(line: Array, method: str) -> tuple[Array, Number]:
    """Also the sum of t^3 - t over the groups of t equal items. A NaN makes every average one."""
    order, n = sorting_order(line), len(line)
    ranks = np.empty_like(line, float if method == "average" else int)
    start, groups, ties = 0, 0, 0.0
    while start < n:
        end = start + 1
        while end < n and line[order[end]] == line[order[start]]:
            end += 1
        groups += 1
        for at in range(start, end):
            if method == "average":
                ranks[order[at]] = (start + 1 + end) / 2
            elif method == "min" or method == "max":
                ranks[order[at]] = start + 1 if method == "min" else end
            else:
                ranks[order[at]] = groups if method == "dense" else at + 1
        ties += float(end - start) ** 3 - (end - start)
        start = end
    if n > 0 and np.isnan(line[order[n - 1]]):
        if method != "average":
            raise ValueError("ranks that are integers cannot show a NaN in the data")
        ranks[:] = np.nan
    return ranks, ties


@written("rankdata", "scipy.stats")
def rankdata(a: Array, method: str = "average", *, axis: Number = None) -> Array:
    require(
        method in ("average", "min", "max", "dense", "ordinal"),
        "`method` must be 'average', 'min', 'max', 'dense' or 'ordinal'.",
    )
    return along(lambda line: _ranked(line, method)[0], np.asarray(a), axis)


def _chance_of_at_most(u: int, m: int, n: int) -> Number:
    """U's generating function is the product of (1 - q^(n+i)) / (1 - q^i) for i up to m."""
    m, n, middle = min(m, n), max(m, n), m * n // 2
    is_far = u > middle  # the law is symmetric
    last = m * n - u - 1 if is_far else u
    ways = np.zeros(middle + 1, np.float64)
    ways[0] = total = np.float64(1)
    for i in range(1, m + 1):
        for k in range(last, n + i - 1, -1):
            ways[k] -= ways[k - n - i]
        for k in range(i, last + 1):
            ways[k] += ways[k - i]
        total = total * (n + i) / i
    # Beyond that, the subtractions lose their digits.
    require((m <= 150) & (total < np.inf), "the samples are too large for the exact method here.")
    share = ways[: last + 1].sum() / total
    return 1 - share if is_far else share


@written("mannwhitneyu", "scipy.stats")
def mannwhitneyu(
    x: Array,
    y: Array,
    use_continuity: bool = True,
    alternative: str = "two-sided",
    *,
    method: str = "auto",
) -> Test:
    require(
        method in ("auto", "asymptotic", "exact"),
        "`method` must be 'auto', 'asymptotic' or 'exact'.",
    )
    both, m, n = np.concatenate((sample(x), sample(y))), len(x), len(y)
    if m == 0 or n == 0:
        raise ValueError("a sample of the test is empty")
    ranks, ties = _ranked(both, "average")
    u = ranks[:m].sum() - m * (m + 1) / 2
    gap = lower_end(u - m * n / 2, alternative)
    if u != u:
        p = u
    elif method == "exact" or (method == "auto" and min(m, n) <= _MOST_FOR_EXACT and ties == 0):
        p = _chance_of_at_most(int(np.ceil(m * n / 2 + gap)), m, n)
    else:
        gap += 0.5 if use_continuity else 0.0
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        undefined((variance <= 0) & (gap == 0), "all the data are equal, so the test has no result")
        with np.errstate():
            p = special.ndtr(gap / np.sqrt(max(variance, 0)))
    own = np.multiply(both, 1.0).dtype
    return Test(u.astype(own), np.minimum(sides(alternative) * p, 1).astype(own))
