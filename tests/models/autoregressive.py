"""The chain of the folder beside it, as a generator function."""

import math


def model(rng, time: float = 10, start: float = 10, noise: float = 0):
    x, memory = start, (time - 1) / (time + 1)
    kick = math.sqrt(1 - memory * memory)
    while True:
        x = memory * x + kick * rng.standard_normal()
        yield {"x": x + noise * rng.standard_normal() if noise else x}
