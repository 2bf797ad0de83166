"""SciPy's tests of whether several groups or counts differ."""

from . import Array, Real, np, require, special, undefined, written
from .densities import odds_tail
from .lines import is_constant, rounding_of
from .testing import Test, sample


@written("f_oneway", "scipy.stats")
def f_oneway(*samples: Array) -> Test:
    require(len(samples) > 1, "f_oneway takes at least two samples.")
    whole = np.concatenate([sample(each) for each in samples])
    centre, rounding = np.mean(whole), rounding_of(whole)
    between, within, is_flat = 0.0, 0.0, True
    for each in samples:
        between += len(each) * np.mean(np.asarray(each) - centre) ** 2
        within += len(each) * np.var(each)
        is_flat = is_flat and is_constant(np.asarray(each), rounding)
    groups, df = len(samples) - 1, len(whole) - len(samples)
    is_void = df == 0 or is_constant(whole, rounding)
    undefined(is_void, "all the data are equal, or each group has one, so the test has no result")
    with np.errstate():
        odds = between * np.nan if is_void else between * np.inf if is_flat else between / within
        return Test(odds * df / groups, odds_tail(odds, False, groups / 2, df / 2))


@written("chisquare", "scipy.stats")
def chisquare(f_obs: Real, f_exp: Real = None, ddof: int = 0) -> Test:
    seen = sample(f_obs)
    expected = np.mean(seen) if f_exp is None else np.broadcast_to(f_exp, seen.shape)
    if f_exp is not None:
        totals = np.sum(seen * 1.0), np.sum(expected * 1.0)
        eps = np.finfo((totals[0] + totals[1]).dtype).eps
        if abs(totals[0] - totals[1]) > np.sqrt(eps) * min(totals):
            raise ValueError("the observed and the expected counts must have the same sum")
    statistic, df = np.sum((seen - expected) ** 2 / expected), len(seen) - 1 - ddof
    undefined(df <= 0, "the test has no degree of freedom")
    return Test(statistic, special.gammaincc(df / 2 if df > 0 else np.nan, statistic / 2))
