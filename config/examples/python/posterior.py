import numpy as np

COUNTS = np.array([4, 7, 3, 5, 9, 6, 2, 5])


def posterior(rng, shape: float = 2, prior_rate: float = 1, step: float = 0.4):
    """The rate behind some Poisson counts, under a gamma prior, by Metropolis's method"""

    def log_density(x):  # of the rate's logarithm
        return (COUNTS * x - np.exp(x)).sum() + shape * x - prior_rate * np.exp(x)

    x = rng.normal(0, 3)  # the chains start far apart
    height = log_density(x)
    while True:
        proposal = x + step * rng.normal()
        new_height = log_density(proposal)
        accepted = -rng.exponential() < new_height - height
        if accepted:
            x, height = proposal, new_height
        yield {"rate": np.exp(x), "accepted": accepted}
