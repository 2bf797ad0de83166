import numpy as np


def percolation(rng, n: int, p: float):
    """Chance that open bonds join the left and right sides of n rows of n + 1 sites"""
    width = n + 1
    sites = n * width
    right = np.zeros(sites, dtype=bool)
    down = np.zeros(sites, dtype=bool)
    wet = np.zeros(sites, dtype=bool)
    for i in rng.parallel(sites):
        right[i] = i % width < n and rng.random() < p
        down[i] = i + width < sites and rng.random() < p
        wet[i] = i % width == 0

    # Water spreads from the left. An element may not read what another writes, hence two arrays.
    reached = np.zeros(sites, dtype=bool)
    spreading = True
    while spreading:
        for i in rng.parallel(sites):
            reached[i] = (
                (right[i] and wet[i + 1])
                or (down[i] and wet[i + width])
                or (i >= 1 and right[i - 1] and wet[i - 1])
                or (i >= width and down[i - width] and wet[i - width])
            )
        spreading = False
        for i in rng.parallel(sites):
            if reached[i] and not wet[i]:
                wet[i] = True
                spreading = True

    return {"crossed": wet[n::width].any()}
