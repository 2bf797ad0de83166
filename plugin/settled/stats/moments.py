"""An output's sums as exact numbers, so that pooling loses nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.mixing import CANCELLED
from settled.spec.declaration.shape import OF_CONTRAST, Shape
from settled.stats.contrast_state import contrast_states
from settled.stats.doubts.statistic import Doubt, stored_doubts
from settled.stats.replicates.scatter import ChainScatter, Noise, Scatter, scatter_at
from settled.stats.state import DIGITS, State
from settled.stats.tails.counts import TailCounts

_UNIT_BITS = 1074  # a stored sum counts in units of 2^-1074


class Exact:
    """mantissa * 2^exponent. Every sum of doubles is such a number, and Fraction is far slower."""

    __slots__ = ("exponent", "mantissa")

    def __init__(self, mantissa: int, exponent: int = 0) -> None:
        self.mantissa, self.exponent = mantissa, exponent

    @classmethod
    def of(cls, value: float) -> "Exact":
        numerator, denominator = value.as_integer_ratio()
        return cls(numerator, 1 - denominator.bit_length())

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
        zeros = _trailing_zeros(self.mantissa)
        return f"{self.mantissa >> zeros:x}p{self.exponent + zeros}" if self.mantissa else "0p0"


def _trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1


@dataclass
class Moments:
    count: int
    nonzero: int
    bits: int  # with y = x * 2^bits, the powers are whole numbers
    powers: tuple[int, int, int, int]  # sums of y, y^2, y^3 and y^4
    lowest: tuple[float, int]  # with the first sample that had it
    highest: tuple[float, int]

    def __add__(self, other: "Moments") -> "Moments":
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
    def mean(self) -> float:
        return self.powers[0] / (self.count << self.bits)

    @cached_property
    def central(self) -> tuple[float, float, float]:
        """Sums of (x - mean)^k for k = 2, 3 and 4, correctly rounded."""
        n, bits, (s1, s2, s3, s4) = self.count, self.bits, self.powers
        square, s2, s3, s4 = s1 * s1, n * s2, n * n * s3, n**3 * s4
        second = (s2 - square) / (n << 2 * bits)
        third = (s3 - s1 * (3 * s2 - 2 * square)) / (n * n << 3 * bits)
        fourth = (s4 - s1 * (4 * s3 - s1 * (6 * s2 - 3 * square))) / (n**3 << 4 * bits)
        return max(second, 0.0), third, max(fourth, 0.0)

    @property
    def std(self) -> float:
        return math.sqrt(self.central[0] / (self.count - 1)) if self.count > 1 else math.nan


@dataclass
class Sums:
    """All that is summed of a chunk's outputs, or of several chunks'."""

    count: int
    components: list[Moments]
    products: dict[tuple[int, int], Exact]
    tails: dict[str, TailCounts] = field(default_factory=dict)
    scatter: Scatter | None = None  # of replicates, with the pairs in the order of `products`
    contrasts: dict[str, "Sums"] = field(default_factory=dict)  # by key; each has one component
    doubts: frozenset[Doubt] = frozenset()

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.count + other.count,
            [a + b for a, b in zip(self.components, other.components, strict=True)],
            {pair: total + other.products[pair] for pair, total in self.products.items()},
            {key: counts + other.tails[key] for key, counts in self.tails.items()},
            self.scatter + other.scatter if self.scatter and other.scatter else None,
            {
                k: own + other.contrasts[k]
                for k, own in self.contrasts.items()
                if k in other.contrasts
            },
            self.doubts | other.doubts,
        )

    def add_product(self, a: int, b: int, stored: Exact, shift_a: float, shift_b: float) -> None:
        """From the sum of (a - shift_a) (b - shift_b)."""
        first, second = Exact.of(shift_a), Exact.of(shift_b)
        of_a, of_b = self.components[a].sums[0], self.components[b].sums[0]
        self.products[a, b] = stored + first * of_b + second * (of_a + first * -self.count)

    def central_product(self, a: int, b: int) -> float:
        if a == b:
            return self.components[a].central[0]
        product = self.products[min(a, b), max(a, b)] * self.count
        return (product + self.components[a].sums[0] * self.components[b].sums[0] * -1).over(
            self.count
        )

    def noise_product(self, a: int, b: int) -> float:
        """The covariance of two means, times n (n - 1)."""
        if not self.scatter:
            return self.central_product(a, b)
        return float(self.scatter.of_totals[self._entry(a, b)]) * (1 - 1 / self.count)

    def noise(self, number: int) -> Noise | None:
        """None for independent samples."""
        if not self.scatter:
            return None
        own = self.components[number]
        lopsidedness = abs(own.highest[0] - own.mean - (own.mean - own.lowest[0]))
        noise = self.scatter.noise(number, self.count, own.std**2, lopsidedness)
        drifts = (doubt for doubt in self.doubts if doubt.component == number and not doubt.chance)
        return noise._replace(unmixed=noise.unmixed or str(next(drifts, "")))

    def rare_branch(self, number: int) -> Doubt | None:
        """One that this many samples may have missed."""
        own = (doubt for doubt in self.doubts if doubt.component == number and doubt.chance)
        return min(
            (doubt for doubt in own if not doubt.shift or doubt.holds(self.count)), default=None
        )

    def noise_of_bins(self, number: int) -> Noise | None:
        """For what is read from a component's histogram or fine bins."""
        own = self.noise(number)
        return self.scatter.noise_of_bins(number, self.count, own) if self.scatter and own else None

    def doubt_of_mixing(self, slopes: Mapping[int, float], std: float) -> str:
        """Of a function of components. It can cancel the noise that hid a slow part of them."""
        uncancelled = sum((slope * self.components[a].std) ** 2 for a, slope in slopes.items())
        if not (isinstance(self.scatter, ChainScatter) and std**2 > CANCELLED * uncancelled):
            return ""
        weights = {
            self._entry(a, b): slopes[a] * slopes[b] * (1 + (a != b))
            for a, b in combinations_with_replacement(slopes, 2)
        }
        return self.scatter.doubt(weights, slopes, self.count, std**2)

    def _entry(self, a: int, b: int) -> int:
        pair = min(a, b), max(a, b)
        return a if a == b else len(self.components) + list(self.products).index(pair)


def _whole_numbers(digits: NDArray[np.int64]) -> list[int]:
    packed, width = digits.astype("<u4").tobytes(), 4 * DIGITS
    return [
        int.from_bytes(packed[at : at + width], "little", signed=True)
        for at in range(0, len(packed), width)
    ]


def in_units(value: float) -> int:
    exact = Exact.of(value)
    return exact.mantissa << _UNIT_BITS + exact.exponent


def read_exact_sums(digits: NDArray[np.int64]) -> list[Exact]:
    return [Exact(number, -_UNIT_BITS) for number in _whole_numbers(digits)]


def about_zero(n: int, shift: float, stored: list[int]) -> tuple[int, tuple[int, int, int, int]]:
    """The bits and powers of Moments, from stored sums of (x - shift)^k."""
    numerator, denominator = shift.as_integer_ratio()
    bits = denominator.bit_length() - 1
    for k, total in enumerate(stored, 1):
        if total and (needed := -((_trailing_zeros(total) - _UNIT_BITS) // k)) > bits:
            bits = needed
    a = (numerator << bits) // denominator
    s1, s2, s3, s4 = [total << k * bits >> _UNIT_BITS for k, total in enumerate(stored, 1)]
    na = n * a
    return bits, (
        s1 + na,
        s2 + a * (2 * s1 + na),
        s3 + a * (3 * s2 + a * (3 * s1 + na)),
        s4 + a * (4 * s3 + a * (6 * s2 + a * (4 * s1 + na))),
    )


def read_sums(shape: Shape, state: State) -> Sums:
    """About zero, where the state has them about each component's shift."""
    count, stored = state.samples - state.begin, state.totals.components
    components = []
    for component, (shift, nonzero, low, low_at, high, high_at, digits) in zip(
        shape.components, stored.tolist(), strict=True
    ):
        is_bool = component.output.type == "bool"
        whole = [nonzero << _UNIT_BITS] * 4 if is_bool else _whole_numbers(digits)
        bits, powers = about_zero(count, shift, whole)
        components.append(Moments(count, nonzero, bits, powers, (low, low_at), (high, high_at)))
    sums = Sums(count, components, {}, {t.key: state.tails[t.key] for t in shape.tail_tables})
    for a, b in shape.pairs:
        place = state.pairs.index((shape.components[a].name, shape.components[b].name))
        (product,) = read_exact_sums(state.totals.products[place])
        sums.add_product(a, b, product, *stored["shift"][[a, b]].tolist())
    sums.scatter = scatter_at(state, len(state.rungs) - 1, count, shape.pairs)
    # A branch that was measured may matter only once seeds are pooled. The rest are of this chunk.
    doubts = stored_doubts(state) or ()
    sums.doubts = frozenset(each for each in doubts if each.shift or each.holds(state.samples))
    sums.contrasts = {k: read_sums(OF_CONTRAST, own) for k, own in contrast_states(state).items()}
    return sums
