import numpy as np


def asian(rng, strike: float = 100, volatility: float = 0.2, rate: float = 0.05, steps: int = 64):
    """An Asian call over one year on a spot of 100"""
    times = np.arange(1, steps + 1) / steps
    prices = 100 * np.exp((rate - volatility**2 / 2) * times + volatility * rng.brownian(steps))
    return {"price": np.exp(-rate) * max(prices.mean() - strike, 0.0)}
