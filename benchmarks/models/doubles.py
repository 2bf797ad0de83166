"""A workload at Python's default precision."""

from math import exp


def asian(rng, strike=100.0, rate=0.05, volatility=0.2, steps=64):
    price, total = 100.0, 0.0
    for _ in range(steps):
        price *= exp((rate - volatility**2 / 2) / steps + volatility / steps**0.5 * rng.normal())
        total += price
    return {"price": exp(-rate) * max(total / steps - strike, 0.0)}
