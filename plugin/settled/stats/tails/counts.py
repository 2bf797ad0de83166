"""The occupied slots of an output's fine bins. They add exactly."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.tail_bins import UNIT_BITS, WEIGHT_WORDS, Floats, TailTable


@dataclass(frozen=True)
class TailCounts:
    slots: NDArray[np.int64]  # in rising order
    words: NDArray[np.uint64]  # a row for each: a count, or the sums of weights and of squares
    has_only_integers: bool = False  # known only of a function that CPython calls

    @classmethod
    def of_memory(cls, rows: NDArray[np.uint64]) -> "TailCounts":
        slots = np.unique(np.flatnonzero(rows.ravel() != 0) // rows.shape[1])
        return cls(slots, rows[slots])

    def __add__(self, other: "TailCounts") -> "TailCounts":
        slots = np.union1d(self.slots, other.slots)
        total, more = np.zeros((2, len(slots), self.words.shape[1]), np.uint64)
        total[np.searchsorted(slots, self.slots)] = self.words
        more[np.searchsorted(slots, other.slots)] = other.words
        carry = np.zeros(len(slots), bool)
        for word, (ours, theirs) in enumerate(zip(total.T, more.T, strict=True)):
            carry &= word % WEIGHT_WORDS > 0
            ours += theirs + carry
            carry = (ours < theirs) | (carry & (ours == theirs))
        return TailCounts(slots, total, self.has_only_integers and other.has_only_integers)

    def as_read(self, table: TailTable) -> TailTable:
        return replace(table, has_only_integers=True) if self.has_only_integers else table

    @property
    def digest(self) -> str:
        content = self.slots.astype("<i8").tobytes() + self.words.astype("<u8").tobytes()
        return hashlib.sha256(content).hexdigest()

    def masses(self) -> tuple[Floats, Floats]:
        """Each slot's sum of weights, and of their squares."""
        words = self.words.astype(float)
        if words.shape[1] == 1:
            return words[:, 0], words[:, 0]
        units = 2.0 ** (64 * np.arange(WEIGHT_WORDS) - UNIT_BITS)
        weights, squares = (words.reshape(-1, 2, WEIGHT_WORDS) * units).sum(axis=2).T
        return weights, squares
