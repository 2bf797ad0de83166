"""How far chains may seem to drift, or to remember, by chance alone."""

import math
from typing import NamedTuple

FEWEST_AUTOCORRELATION_TIMES = 25  # in the latest half of each chain
CANCELLED = 1e-12  # the share of a variance below which only rounding is left

# Two stretches of a chain that has mixed are still this alike, since one follows the other.
_ADJACENT = 0.05


class Limits(NamedTuple):
    drift: float  # of the mean since the previous rung, in standard errors
    memory: float  # the correlation of the chains' means with those at the previous rung


def mixing_limits(chains: int, components: int, leniency: float = 0) -> Limits:
    """They widen with the components, so that all can pass at once."""
    sigmas = math.sqrt(2 * math.log(20 * max(components, 1))) + leniency
    memory = math.tanh(_ADJACENT + sigmas / math.sqrt(chains - 3))  # Fisher's transformation
    # Rounded, because the last bit could depend on the machine's math library.
    return Limits(round(sigmas, 4), round(memory, 4))
