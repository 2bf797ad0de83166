"""Exact sums of doubles and of their products, over whole arrays at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.tail_bins import Floats
from settled.stats.exact import DIGITS, read_units
from settled.stats.state import Array

Places = NDArray[np.int64]

_TILE = 1 << 12  # values, whose terms then stay in the cache
_DIGIT = (1 << 32) - 1
_MOST_UNCARRIED = 1 << 29  # terms, each of which adds less than 2^33 to a digit of 64 bits
_WIDTH = 4 * DIGITS
_BIAS = int.from_bytes(np.full(DIGITS, 1 << 31, "<u4").tobytes(), "little")


def tiles(samples: int, columns: int) -> Iterator[tuple[slice, slice]]:
    for first in range(0, samples, _TILE):
        step = _TILE // min(samples - first, _TILE)
        for column in range(0, columns, step):
            yield slice(first, first + _TILE), slice(column, column + step)


class Factor:
    """Doubles with their halves, whose products need no rounding (Veltkamp and Dekker)."""

    def __init__(self, whole: Floats) -> None:
        scaled = whole * (2.0**27 + 1)
        self.whole, self._high = whole, scaled - (scaled - whole)
        self._low = whole - self._high

    def times(self, other: "Factor") -> tuple[Floats, Floats]:
        """The rounded products, and the rest. Only what lies below 2^-1074 is lost."""
        product = self.whole * other.whole
        rest = self._high * other._high - product
        rest += self._high * other._low
        rest += self._low * other._high
        rest += self._low * other._low
        return product, rest


class ExactSums:
    def __init__(self, size: int) -> None:
        self._units = [0] * size
        self._digits = np.zeros((size, DIGITS), np.int64)  # what is yet to be added to those
        self._uncarried = 0

    def restore(self, digits: Array) -> None:
        self._units = read_units(digits)

    def add(self, places: Places, terms: Floats) -> None:
        """Each term to the sum at its place."""
        bits = terms.view(np.int64)
        exponent = bits >> 52 & 0x7FF
        size = bits & (1 << 52) - 1 | np.minimum(exponent, 1) << 52
        position, sign = np.maximum(exponent - 1, 0), bits >> 63 | 1
        low, high = (size & _DIGIT) << (position & 31), (size >> 32) << (position & 31)
        digits, first = self._digits.reshape(-1), places * DIGITS + (position >> 5)
        for step, part in enumerate((low & _DIGIT, (low >> 32) + (high & _DIGIT), high >> 32)):
            np.add.at(digits, first + step, part * sign)
        self._uncarried += len(terms)
        if self._uncarried > _MOST_UNCARRIED:
            self._carry()

    def add_rows(self, places: Sequence[Places], terms: Sequence[Floats]) -> None:
        """In each array of terms, each row goes to the sum at one of that array's places.

        Terms that are rounded to one coarse grid add exactly as doubles (Rump, Ogita and Oishi).
        Two such grids leave little of most rows.
        """
        at, rows = np.concatenate(places), np.concatenate(terms)
        headroom = rows.shape[1].bit_length() + 1
        pivot = np.ldexp(1.0, np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1] + headroom)
        sums = []
        for grid in (pivot, pivot * 2.0 ** (headroom - 53)):
            rounded = rows + grid
            rounded -= grid
            rows -= rounded
            sums.append(rounded.sum(axis=1))
        left = np.flatnonzero(rows != 0)
        sums.append(rows.reshape(-1)[left])
        self.add(np.concatenate([at, at, at[left // rows.shape[1]]]), np.concatenate(sums))

    def units(self) -> list[int]:
        """Each sum, in those of a stored one."""
        self._carry()
        return self._units

    def digits(self) -> Array:
        """As they are stored."""
        packed = b"".join(each.to_bytes(_WIDTH, "little", signed=True) for each in self.units())
        return np.frombuffer(packed, "<u4").reshape(-1, DIGITS)

    def _carry(self) -> None:
        if not self._uncarried:
            return
        used = np.flatnonzero(self._digits.any(axis=1))
        digits, self._digits[used], self._uncarried = self._digits[used], 0, 0
        halves = digits.astype("<u4"), ((digits >> 32) + (1 << 31)).astype("<u4")
        for place, low, high in zip(used.tolist(), *halves, strict=True):
            upper = int.from_bytes(high.data, "little") - _BIAS
            self._units[place] += int.from_bytes(low.data, "little") + (upper << 32)
