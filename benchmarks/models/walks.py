import random

import numpy as np


def with_rng(rng):
    return sum(rng.normal() for _ in range(100)) ** 2


def with_numpy():
    return sum(np.random.normal() for _ in range(100)) ** 2


def with_random():
    return sum(random.gauss(0, 1) for _ in range(100)) ** 2
