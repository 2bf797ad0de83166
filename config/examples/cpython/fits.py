import numpy as np
from scipy import optimize, stats


def fits(n: int, rate: float = 1.5):
    """The maximum-likelihood rate of decays that are seen only for one unit of time"""
    times = stats.truncexpon.rvs(rate, scale=1 / rate, size=n)

    def score(guess):
        return 1 / guess - 1 / np.expm1(guess) - times.mean()

    # There is no root, and so an error, if the times happen to average over a half.
    estimate = optimize.brentq(score, 1e-6, 100)
    return {"estimate": estimate, "too_high": estimate > rate}
