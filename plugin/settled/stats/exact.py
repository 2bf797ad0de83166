"""Sums of doubles as exact numbers, so that pooling loses nothing."""

from settled.stats.state import Array

# A stored sum is this many digits of 32 bits, lowest first, in units of 2^-1074.
DIGITS, UNIT_BITS = 68, 1074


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
        zeros = trailing_zeros(self.mantissa)
        return f"{self.mantissa >> zeros:x}p{self.exponent + zeros}" if self.mantissa else "0p0"


def trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1


def in_units(value: float) -> int:
    exact = Exact.of(value)
    return exact.mantissa << UNIT_BITS + exact.exponent


def read_units(digits: Array) -> list[int]:
    """Of stored sums."""
    packed, width = digits.tobytes(), 4 * DIGITS
    return [
        int.from_bytes(packed[at : at + width], "little", signed=True)
        for at in range(0, len(packed), width)
    ]


def read_exact_sums(digits: Array) -> list[Exact]:
    return [Exact(number, -UNIT_BITS) for number in read_units(digits)]
