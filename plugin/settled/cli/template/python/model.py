from math import sqrt

import numpy as np


def walk(barrier: float = 1.0, steps: int = 100) -> dict[str, bool]:
    """Chance that a random walk reaches a barrier within unit time"""
    position = 0.0
    for _ in range(steps):
        position += np.random.normal() * sqrt(1 / steps)
        if position >= barrier:
            return {"reached": True}
    return {"reached": False}
