import numpy as np
from scipy.special import stdtrit


def t_test(rng, n: int, effect: float, alpha: float = 0.05):
    """Power of the two-sided t-test between two groups of n"""
    control = rng.normal(size=n)
    treated = rng.normal(effect, size=n)
    t = (treated.mean() - control.mean()) / np.sqrt((treated.var(ddof=1) + control.var(ddof=1)) / n)
    return {"power": abs(t) > stdtrit(2 * n - 2, 1 - alpha / 2)}
