"""Whether the gap between two states of a chain lasts, when both go on with the same draws.

The draws' noise cancels in the gap, so a slow part shows however small it is beside that noise.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.mixing import mixing_limits
from settled.spec.declaration.tail_bins import Floats

WINDOWS = 4  # that take the same draws twice
WINDOWS_IN_A_CHAIN = (256, 64, 16)  # longer ones are tried while the gaps are unclear

# The two windows are 1/128 of the chain's length apart, or more. A chain that only just passes the
# test of length keeps less than this share of a gap over that time.
_KEPT_BY_A_MIXED_CHAIN = 0.5
_LENIENCY = 0.8  # standard errors; a false alarm doubles a run
_FEWEST_CHAINS, _LEAST_SHARE_OF_CHAINS = 3, 1 / 16
_HARMLESS = 0.1  # of a standard error
_SLOWEST_FADING = 1e-9
_FALSE_ALARMS = 200  # at most one in this many, where a number of the state is slow
_ROUNDINGS = 16
_UNSEEN = 1e-7  # of the standard deviation


class Floors(NamedTuple):
    """By component."""

    rounding: Floats
    stderr: Floats

    @classmethod
    def at_rung(cls, rung: NDArray[Any], count: float, *kinds: Any) -> "Floors":
        """From the components' sums there. `kinds` are their types, or one for all."""
        first, second = rung["power"].T[:2] / count
        size, std = np.abs(rung["shift"] + first), np.sqrt(np.maximum(second - first**2, 0))
        rounding = _ROUNDINGS * np.array([np.finfo(kind).eps for kind in kinds]) * (size + std)
        return cls(np.maximum(rounding, _UNSEEN * std), std / count**0.5)

    def are_passed(self, size: Floats, kept: Floats) -> NDArray[np.bool_]:
        """By a gap of this size, with all that is still to come of it."""
        to_come = size / np.maximum(1 - kept, _SLOWEST_FADING)
        return np.asarray((size > self.rounding) & (to_come > _HARMLESS * self.stderr))


class Persistence(NamedTuple):
    lasts: NDArray[np.bool_]  # by component
    is_unclear: bool  # longer windows may show more


def _scaled(early: Floats, late: Floats) -> tuple[Floats, Floats]:
    unit = np.maximum(np.abs(early), np.abs(late)).max(axis=1, keepdims=True)
    return early / unit, late / unit


def _size(gaps: Floats) -> Floats:
    return np.asarray(np.sqrt((gaps**2).mean(axis=1)))


def _has_many_chains(terms: Floats) -> NDArray[np.bool_]:
    """One or two chains that are slow by chance prove nothing."""
    fewest = max(_FEWEST_CHAINS, _LEAST_SHARE_OF_CHAINS * terms.shape[1])
    return np.asarray(np.abs(terms).sum(axis=1) ** 2 >= fewest * (terms**2).sum(axis=1))


def _kept(early: Floats, late: Floats) -> Floats:
    """The share of each row's gaps that is left. It is NaN unless that is clearly too much."""
    (early, late), (rows, chains) = _scaled(early, late), late.shape
    sigmas = mixing_limits(chains, rows, _LENIENCY).drift
    limit = math.tanh(math.atanh(_KEPT_BY_A_MIXED_CHAIN) + sigmas / math.sqrt(chains - 3))
    kept = (early * late).mean(axis=1) / np.maximum(_size(early), _size(late)) ** 2
    return np.where((kept > limit) & _has_many_chains(early * late), kept, np.nan)


@np.errstate(all="ignore")
def of_outputs(early: Floats, late: Floats, floors: Floors) -> Persistence:
    """The gaps are by component and chain, each as its mean over a window of steps."""
    # A slower part may lie under one that is still fading.
    fades = (2 * _size(late) < _size(early)) & (_size(late) > floors.rounding)
    fades &= _has_many_chains(_scaled(late, late)[0] ** 2)
    return Persistence(floors.are_passed(_size(late), _kept(early, late)), bool(fades.any()))


@np.errstate(all="ignore")
def of_states(early: Floats, late: Floats, outputs: Floats, floors: Floors) -> Persistence:
    """From the gaps in each number of the state, before and after the outputs' gaps.

    A count or a bool keeps most of its noise, or shows a small gap only now and then. But the gap
    has the sign of a slow number that causes it. A clock or a running total causes none.
    """
    early, late, outputs = (x - x.mean(axis=1, keepdims=True) for x in (early, late, outputs))
    kept = _kept(early, late)
    signs, kept = np.sign(early[slow := np.isfinite(kept)]), kept[slow]
    if not slow.any():
        return Persistence(np.zeros(len(outputs), bool), False)
    sigmas = np.abs(signs @ outputs.T) / np.sqrt((outputs**2).sum(axis=1))
    follows = sigmas > math.sqrt(2 * math.log(_FALSE_ALARMS * sigmas.size))
    lasts = follows & floors.are_passed(_size(outputs), kept[:, None])
    return Persistence(np.asarray(lasts.any(axis=0)), True)
