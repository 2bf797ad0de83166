"""The fine bins that quantile() and tail_mean() are read from. This mirrors tail_bins.hpp."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.parts import Output

FRACTION_BITS, OCTAVES = 12, 128
SIDE_SLOTS = (OCTAVES << FRACTION_BITS) + 2
WEIGHT_WORDS, UNIT_BITS = 3, 112
LARGEST_WEIGHT = 2.0**32

_FIRST_KEY = (1023 - OCTAVES // 2) << FRACTION_BITS

Floats = NDArray[np.float64]


def _start_of(sizes: NDArray[np.int64]) -> Floats:
    starts = ((_FIRST_KEY + sizes - 2) << (52 - FRACTION_BITS)).view(np.float64)
    return np.where(sizes < 2, 0, np.where(sizes > SIDE_SLOTS, np.inf, starts))


@dataclass(frozen=True)
class TailTable:
    """The bins of one output, with one weight or none. They are of (value - origin) * scale."""

    name: str
    weight: str | None
    output: Output
    first_word: int
    has_only_integers: bool = False  # so far, though its type allows others

    @property
    def key(self) -> str:
        return f"{self.name}/{self.weight or ''}"

    @property
    def words_of_slot(self) -> int:
        return 2 * WEIGHT_WORDS if self.weight else 1

    @property
    def words(self) -> slice:
        return slice(self.first_word, self.first_word + (2 * SIDE_SLOTS + 1) * self.words_of_slot)

    @property
    def whole(self) -> bool:
        return "float" not in self.output.type

    @property
    def is_read_whole(self) -> bool:
        return self.whole or self.has_only_integers

    @property
    def origin(self) -> float:
        """The bins are finest there, so it is a histogram's end if that lies away from zero."""
        histogram = self.output.histogram
        if not histogram or histogram.spacing == "log":
            return 0.0
        nearest = min(max(0.0, histogram.min), histogram.max)
        return float(math.trunc(nearest)) if self.whole else nearest

    @property
    def scale(self) -> float:
        if self.whole or not (histogram := self.output.histogram):
            return 1.0
        return 2.0 ** -min(max(math.frexp(histogram.max - histogram.min)[1], -900), 900)

    def slots_of(self, values: Floats) -> NDArray[np.int64]:
        with np.errstate(over="ignore"):
            x = (values - self.origin) * self.scale
        keys = (np.abs(x).view(np.int64) >> 52 - FRACTION_BITS) - _FIRST_KEY
        return np.asarray(SIDE_SLOTS + np.sign(x).astype(np.int64) * (keys + 2).clip(1, SIDE_SLOTS))

    def edges(self, slots: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """The least and the greatest value that each slot can hold."""
        negative, sizes = slots < SIDE_SLOTS, np.abs(slots - SIDE_SLOTS)
        near, far = _start_of(sizes) / self.scale, _start_of(sizes + 1) / self.scale
        origin = self.origin
        if self.is_read_whole:
            fraction, origin = math.modf(origin)
            beyond = np.where(negative, -fraction, fraction)
            near, far = np.ceil(near + beyond), np.where(sizes, np.ceil(far + beyond) - 1, 0)
        low, high = np.where(negative, -far, near), np.where(negative, -near, far)
        return origin + low, origin + high

    def width_at(self, value: float) -> float:
        """Of the bin that holds it."""
        size = abs(value - self.origin) * self.scale
        if not 2.0 ** -(OCTAVES // 2) <= size < 2.0 ** (OCTAVES // 2):
            return math.inf if size else 0.0
        width = 2.0 ** (math.frexp(size)[1] - 1 - FRACTION_BITS) / self.scale
        return max(width - 1, 0) if self.is_read_whole else width
