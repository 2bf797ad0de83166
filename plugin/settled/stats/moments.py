"""The sums of each component's first four powers, and its extremes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from settled.spec.declaration.shape import Shape
from settled.stats.exact import DIGITS, UNIT_BITS, Exact, in_units, read_units, trailing_zeros
from settled.stats.state import Array, State
from settled.stats.statistic import Imprint, Statistic

LARGEST_OUTPUT = 1e70  # beyond it, a fourth moment overflows

COMPONENT = np.dtype(
    [
        ("shift", "f8"),  # about which the powers are taken; a kernel has sample 0's value here
        ("nonzero", "u8"),
        ("lowest", "f8"),  # NaN before the first sample
        ("lowest_at", "u8"),
        ("highest", "f8"),
        ("highest_at", "u8"),
        ("power", "u4", (4, DIGITS)),  # unused for a bool, whose powers are all `nonzero`
    ]
)
AT_RUNG = np.dtype([("power", "f8", 4), ("shift", "f8"), ("nonzero", "f8"), ("spread", "f8")])


@dataclass
class Moments:
    count: int  # of the samples that have a value
    nonzero: int
    bits: int  # with y = x * 2^bits, the powers are whole numbers
    powers: tuple[int, int, int, int]  # sums of y, y^2, y^3 and y^4
    lowest: tuple[float, int]  # with the first sample that had it
    highest: tuple[float, int]

    def __add__(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        fine, coarse = (self, other) if self.bits > other.bits else (other, self)
        (a1, a2, a3, a4), (b1, b2, b3, b4) = fine.powers, coarse.powers
        up, ours, theirs = fine.bits - coarse.bits, self.highest, other.highest
        return Moments(
            self.count + other.count,
            self.nonzero + other.nonzero,
            fine.bits,
            (a1 + (b1 << up), a2 + (b2 << 2 * up), a3 + (b3 << 3 * up), a4 + (b4 << 4 * up)),
            min(self.lowest, other.lowest),
            theirs if (-theirs[0], theirs[1]) < (-ours[0], ours[1]) else ours,
        )

    @property
    def sums(self) -> list[Exact]:
        """Of x, x^2, x^3 and x^4."""
        return [Exact(total, -k * self.bits) for k, total in enumerate(self.powers, 1)]

    @property
    def total(self) -> Exact:
        return Exact(self.powers[0], -self.bits)

    @property
    def mean(self) -> float:
        return self.powers[0] / (self.count << self.bits) if self.count else math.nan

    @property
    def is_constant(self) -> bool:
        return bool(self.count and self.lowest[0] == self.highest[0])

    @property
    def is_indicator(self) -> bool:
        """Every sample is 0 or 1. Rounded sums cannot tell."""
        return self.powers == tuple(self.nonzero << k * self.bits for k in range(1, 5))

    def about(self, shift: float) -> list[float]:
        """Sums of (x - shift)^k for k = 1 to 4, correctly rounded."""
        numerator, denominator = shift.as_integer_ratio()
        bits = max(self.bits, denominator.bit_length() - 1)
        powers = [total << k * (bits - self.bits) for k, total in enumerate(self.powers, 1)]
        moved = _moved(self.count, -(numerator << bits) // denominator, powers)
        return [total / (1 << k * bits) for k, total in enumerate(moved, 1)]

    @cached_property
    def central(self) -> tuple[float, float, float]:
        """Sums of (x - mean)^k for k = 2, 3 and 4, correctly rounded."""
        n, bits, (s1, s2, s3, s4) = self.count or 1, self.bits, self.powers
        square, s2, s3, s4 = s1 * s1, n * s2, n * n * s3, n**3 * s4
        second = (s2 - square) / (n << 2 * bits)
        third = (s3 - s1 * (3 * s2 - 2 * square)) / (n * n << 3 * bits)
        fourth = (s4 - s1 * (4 * s3 - s1 * (6 * s2 - 3 * square))) / (n**3 << 4 * bits)
        return max(second, 0.0), third, max(fourth, 0.0)

    @property
    def std(self) -> float:
        return math.sqrt(self.central[0] / (self.count - 1)) if self.count > 1 else math.nan


def _moved(n: int, a: int, powers: list[int]) -> tuple[int, int, int, int]:
    """The sums of (y + a)^k, from those of y^k."""
    (s1, s2, s3, s4), na = powers, n * a
    return (
        s1 + na,
        s2 + a * (2 * s1 + na),
        s3 + a * (3 * s2 + a * (3 * s1 + na)),
        s4 + a * (4 * s3 + a * (6 * s2 + a * (4 * s1 + na))),
    )


def about_zero(n: int, shift: float, stored: list[int]) -> tuple[int, tuple[int, int, int, int]]:
    """The bits and powers of Moments, from stored sums of (x - shift)^k."""
    numerator, denominator = shift.as_integer_ratio()
    bits = denominator.bit_length() - 1
    for k, total in enumerate(stored, 1):
        if total and (needed := -((trailing_zeros(total) - UNIT_BITS) // k)) > bits:
            bits = needed
    powers = [total << k * bits >> UNIT_BITS for k, total in enumerate(stored, 1)]
    return bits, _moved(n, (numerator << bits) // denominator, powers)


def read_moments(totals: Array, counts: list[int], are_bools: Iterable[bool]) -> list[Moments]:
    found = []
    for count, is_bool, component in zip(counts, are_bools, totals.tolist(), strict=True):
        shift, nonzero, low, low_at, high, high_at, digits = component
        stored = [nonzero << UNIT_BITS] * 4 if is_bool else read_units(digits)
        bits, powers = about_zero(count, shift, stored)
        found.append(Moments(count, nonzero, bits, powers, (low, low_at), (high, high_at)))
    return found


def rounded_moments(part: Any, count: int, highest: float) -> Moments:
    """From one AT_RUNG."""
    bits, powers = about_zero(count, float(part["shift"]), [in_units(p) for p in part["power"]])
    lowest = highest - float(part["spread"])
    return Moments(count, int(part["nonzero"]), bits, powers, (lowest, 0), (highest, 0))


@lru_cache(maxsize=256)
def range_limits(declared: tuple[float, float], kind: str) -> list[float]:
    """As the kernel judges them: in the output's own precision."""
    with np.errstate(over="ignore"):
        return list(np.array(declared, np.float32 if kind == "float32" else float).tolist())


class PowerSums(Statistic[list[Moments]]):
    """Its arrays are `totals`, a COMPONENT for each, and `rungs`, an AT_RUNG for each at each rung.

    If the last tile is partial, `whole_tiles` has the totals without it. Where values can be
    missing, `missing` and `missing_rungs` count the samples that lack each component. Where the
    arrays' lengths are only what a trial suggests, `lengths` has them.
    """

    name = "moments"

    def lacking(self, shape: Shape, state: State) -> str | None:
        lengths = self.array("lengths")
        if lengths in state and state[lengths].tolist() != shape.array_lengths:
            return "has array outputs of other lengths"
        stored = state[self.array("totals")]
        for number, component in enumerate(shape.components):
            if (output := component.output).range and output.type != "bool":
                low, high = range_limits(output.range, output.type)
                if stored["lowest"].item(number) < low or stored["highest"].item(number) > high:
                    return f"has values of `{component}` outside the declared range"
        return None

    def counts(self, state: State) -> list[int]:
        """Of the samples that have each component."""
        if (missing := self.array("missing")) in state:
            return [state.count - each for each in state[missing].tolist()]
        return [state.count] * len(state[self.array("totals")])

    def read(self, shape: Shape, state: State) -> list[Moments]:
        are_bools = [each.output.type == "bool" for each in shape.components]
        return read_moments(state[self.array("totals")], self.counts(state), are_bools)

    def merge(self, first: list[Moments], second: list[Moments]) -> list[Moments]:
        return [a + b for a, b in zip(first, second, strict=True)]

    def imprint(self, value: list[Moments], state: State, into: Imprint) -> None:
        into.moments += [
            [m.nonzero, *map(str, m.sums), m.lowest, m.highest] if m.count else [] for m in value
        ]
        if self.array("missing") in state:
            into.entries.append([str(m.count) for m in value])


MOMENTS = PowerSums()
