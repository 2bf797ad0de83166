"""Whether the gap between two states of a chain lasts, when both go on with the same draws.

The draws' noise cancels in the gap, so a slow part shows however small it is beside that noise.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.modelling.mixing import mixing_limits
from settled.modelling.tail_bins import Floats

# The two windows are 1/128 of the chain's length apart, or more. A chain that only just passes the
# test of length keeps less than this share of a gap over that time.
_KEPT_BY_A_MIXED_CHAIN = 0.5
_LENIENCY = 0.8  # standard errors; a false alarm doubles a run
_FEWEST_CHAINS, _LEAST_SHARE_OF_CHAINS = 3, 1 / 16
_HARMLESS = 0.1  # of a standard error
_SLOWEST_FADING = 1e-9


class Persistence(NamedTuple):
    """By component."""

    lasts: NDArray[np.bool_]
    fades: NDArray[np.bool_]  # and has not gone yet, so a slower part may lie under it


def _has_many_chains(terms: Floats) -> NDArray[np.bool_]:
    """One or two chains that are slow by chance prove nothing."""
    fewest = max(_FEWEST_CHAINS, _LEAST_SHARE_OF_CHAINS * terms.shape[1])
    return np.asarray(np.abs(terms).sum(axis=1) ** 2 >= fewest * (terms**2).sum(axis=1))


def persistence(early: Floats, late: Floats, rounding: Floats, stderr: Floats) -> Persistence:
    """The gaps are by component and chain, each as its mean over a window of steps."""
    components, chains = late.shape
    sigmas = mixing_limits(chains, components, _LENIENCY).drift
    limit = math.tanh(math.atanh(_KEPT_BY_A_MIXED_CHAIN) + sigmas / math.sqrt(chains - 3))
    with np.errstate(all="ignore"):
        unit = np.maximum(np.abs(early).max(axis=1), np.abs(late).max(axis=1))
        early, late = early / unit[:, None], late / unit[:, None]
        before, after = (early**2).mean(axis=1), (late**2).mean(axis=1)
        kept = (early * late).mean(axis=1) / np.maximum(before, after)
        size = np.sqrt(after) * unit
        to_come = size / np.maximum(1 - kept, _SLOWEST_FADING)
        lasts = (kept > limit) & (to_come > _HARMLESS * stderr) & _has_many_chains(early * late)
        fades = (4 * after < before) & _has_many_chains(late**2)
    return Persistence(lasts & (size > rounding), fades & (size > rounding))
