"""Tests numbers against a law of scipy.stats."""

import numpy as np
from scipy import stats

LEAST_P_VALUE = 1e-4


def p_value(numbers, law):
    """Kolmogorov and Smirnov's. A count is first spread evenly over its step of the law."""
    if hasattr(law, "pmf"):
        assert law.pmf(numbers).min() > 0
        steps = law.pmf(numbers) * np.random.default_rng(0).random(len(numbers))
        return stats.kstest(law.cdf(numbers) - steps, "uniform").pvalue
    return stats.kstest(numbers, law.cdf).pvalue
