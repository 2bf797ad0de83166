"""An output's sums as exact numbers, so that pooling loses nothing."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from settled.model.shape import Shape
from settled.statistics.state import DIGITS, State


class Exact:
    """mantissa * 2^exponent. Every sum of doubles is such a number, and Fraction is far slower."""

    __slots__ = ("exponent", "mantissa")

    def __init__(self, mantissa: int, exponent: int = 0) -> None:
        self.mantissa, self.exponent = mantissa, exponent

    @classmethod
    def of(cls, value: float) -> "Exact":
        numerator, denominator = value.as_integer_ratio()
        return cls(numerator, 1 - denominator.bit_length())

    @classmethod
    def from_digits(cls, digits: bytes) -> "Exact":
        return cls(int.from_bytes(digits, "little", signed=True), -1074).reduced()

    def reduced(self) -> "Exact":
        zeros = (self.mantissa & -self.mantissa).bit_length() - 1
        return Exact(self.mantissa >> zeros, self.exponent + zeros) if self.mantissa else Exact(0)

    def __add__(self, other: "Exact") -> "Exact":
        low, high = (self, other) if self.exponent < other.exponent else (other, self)
        return Exact(low.mantissa + (high.mantissa << high.exponent - low.exponent), low.exponent)

    def __mul__(self, other: "Exact | int") -> "Exact":
        if isinstance(other, int):
            return Exact(self.mantissa * other, self.exponent)
        return Exact(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def over(self, divisor: int) -> float:
        """Correctly rounded."""
        if self.exponent < 0:
            return self.mantissa / (divisor << -self.exponent)
        return (self.mantissa << self.exponent) / divisor

    def __str__(self) -> str:
        reduced = self.reduced()
        return f"{reduced.mantissa:x}p{reduced.exponent}"


def _shifted(count: int, sums: list[Exact], by: Exact) -> list[Exact]:
    """Sums of (x + by)^k from sums of x^k, by Taylor's shift."""
    powers = [Exact(count), *sums]
    for first in range(1, len(powers)):
        for k in range(len(powers) - 1, first - 1, -1):
            powers[k] += by * powers[k - 1]
    return powers[1:]


@dataclass(frozen=True)
class Moments:
    count: int
    nonzero: int
    sums: list[Exact]  # of x, x^2, x^3 and x^4
    lowest: tuple[float, int]  # with the first sample that had it
    highest: tuple[float, int]

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count,
            self.nonzero + other.nonzero,
            [a + b for a, b in zip(self.sums, other.sums, strict=True)],
            min(self.lowest, other.lowest),
            min(self.highest, other.highest, key=lambda pair: (-pair[0], pair[1])),
        )

    @property
    def mean(self) -> float:
        return self.sums[0].over(self.count)

    @cached_property
    def central(self) -> tuple[float, float, float]:
        """Sums of (x - mean)^k for k = 2, 3 and 4."""
        n = self.count
        scaled = [total * n ** (k + 1) for k, total in enumerate(self.sums)]
        _, second, third, fourth = _shifted(n, scaled, self.sums[0] * -1)
        return max(second.over(n**2), 0.0), third.over(n**3), max(fourth.over(n**4), 0.0)

    @property
    def std(self) -> float:
        return math.sqrt(self.central[0] / (self.count - 1)) if self.count > 1 else math.nan


@dataclass(frozen=True)
class Sums:
    """All that is summed of a chunk's outputs, or of several chunks'."""

    count: int
    components: list[Moments]
    products: dict[tuple[int, int], Exact]

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.count + other.count,
            [a + b for a, b in zip(self.components, other.components, strict=True)],
            {pair: total + other.products[pair] for pair, total in self.products.items()},
        )

    def central_product(self, a: int, b: int) -> float:
        if a == b:
            return self.components[a].central[0]
        product = self.products[min(a, b), max(a, b)] * self.count
        return (product + self.components[a].sums[0] * self.components[b].sums[0] * -1).over(
            self.count
        )


def read_exact_sums(digits: NDArray[np.int64]) -> list[Exact]:
    packed, width = digits.astype("<u4").tobytes(), 4 * DIGITS
    return [Exact.from_digits(packed[at : at + width]) for at in range(0, len(packed), width)]


def read_sums(shape: Shape, state: State) -> Sums:
    """About zero, where the state has them about each component's shift."""
    count, stored = state.samples - state.begin, state.totals.components
    components, shifts, first_powers = [], [], []
    for component, (shift, nonzero, low, low_at, high, high_at, powers) in zip(
        shape.components, stored.tolist(), strict=True
    ):
        sums = [Exact(nonzero)] * 4 if component.output.type == "bool" else read_exact_sums(powers)
        shifts.append(Exact.of(shift))
        first_powers.append(sums[0])
        about_zero = _shifted(count, sums, shifts[-1]) if shift else sums
        components.append(Moments(count, nonzero, about_zero, (low, low_at), (high, high_at)))
    shifted = dict(zip(state.pairs, read_exact_sums(state.totals.products), strict=True))
    products = {
        (a, b): shifted[shape.components[a].name, shape.components[b].name]
        + shifts[a] * components[b].sums[0]
        + shifts[b] * first_powers[a]
        for a, b in shape.pairs
    }
    return Sums(count, components, products)
