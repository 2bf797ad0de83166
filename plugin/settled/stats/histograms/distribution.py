"""Histograms of outputs, and the quantiles that follow from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.parts import Histogram
from settled.spec.declaration.tail_bins import Floats

_CLEARLY = 5  # standard errors


class Quantile(NamedTuple):
    value: float
    low: float
    high: float
    effective_samples: float  # in the tail that it was read from


def effective_samples(weights: Floats, squared_weights: Floats) -> Floats:
    """Kish's count of equal weights that would be as precise. Zero for no samples."""
    size = np.sqrt(squared_weights)
    return np.divide(weights, size, out=np.zeros_like(size), where=size > 0) ** 2


@dataclass(frozen=True)
class Distribution:
    """One value for each slot: the underflow, the bins, then the overflow."""

    histogram: Histogram
    samples: float  # that have a value; NaN if none has
    counts: NDArray[np.uint64]
    weights: Floats
    squared_weights: Floats
    lowest: float
    highest: float
    widening: float = 1  # of the errors, for samples that are not independent

    @property
    def edges(self) -> Floats:
        space = np.geomspace if self.histogram.spacing == "log" else np.linspace
        inner = space(self.histogram.min, self.histogram.max, self.histogram.bins + 1)
        return np.concatenate([[-np.inf], inner, [np.inf]])

    def stderr(self, weights: Floats, squared_weights: Floats) -> Floats:
        variance = np.maximum(squared_weights / self.samples - (weights / self.samples) ** 2, 0)
        return np.asarray(np.sqrt(variance / (self.samples - 1 or np.nan)) * self.widening)

    def quantile(self, probability: float, z: float) -> Quantile:
        """Its value, and the bin edges that enclose it with the confidence that z stands for.

        The nearer tail is summed, and not normalised: importance sampling is accurate only there.
        """
        errors = self.stderr(self.weights, self.squared_weights)
        if not self.counts.any() or (self.weights / self.samples < -_CLEARLY * errors).any():
            return Quantile(*[np.nan] * 4)  # nothing, or signed weights that are no distribution
        upper = probability > 0.5
        order = slice(None, None, -1 if upper else 1)
        edges, wanted = self.edges[order], 1 - probability if upper else probability
        weights, squared, counts = (
            np.concatenate([[0], np.cumsum(values[order], dtype=float)])
            for values in (self.weights, self.squared_weights, self.counts)
        )
        mass = weights / self.samples
        # Wilson's guard, with a typical weight as the size of an unseen jump.
        typical = np.sqrt(np.divide(squared, counts, out=np.zeros_like(squared), where=counts > 0))
        first_seen = typical[counts > 0][0]
        guard = z * z * np.where(counts > 0, typical, first_seen) / (2 * self.samples)
        guard *= self.widening**2
        half_width = guard + np.hypot(guard, z * self.stderr(weights, squared))

        crossing = _first(mass >= wanted)
        outer = edges[max(_first(~(mass + half_width < wanted)) - 1, 0)]
        inner = edges[_first(mass - half_width >= wanted)]
        value = np.nan
        if 1 < crossing < len(edges) - 1:
            share = (wanted - mass[crossing - 1]) / (mass[crossing] - mass[crossing - 1])
            a, b = edges[crossing - 1], edges[crossing]
            value = a * (b / a) ** share if self.histogram.spacing == "log" else a + (b - a) * share
            value = min(max(value, self.lowest), self.highest)
        effective = float(effective_samples(weights, squared)[crossing])
        return Quantile(float(value), float(min(outer, inner)), float(max(outer, inner)), effective)


def _first(holds: NDArray[np.bool_]) -> int:
    """The last index if it holds nowhere."""
    return int(holds.argmax()) if holds.any() else len(holds) - 1
