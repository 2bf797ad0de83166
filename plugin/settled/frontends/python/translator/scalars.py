"""The types of numbers, and how they combine in Python and in NumPy 2."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np


@dataclass(frozen=True)
class Type:
    dtype: str
    python: bool = False  # a plain Python number, which takes the type of a NumPy one
    wraps: bool = False  # an integer whose overflow is no fault

    @property
    def kind(self) -> str:
        return self.dtype[0]

    @property
    def is_bool(self) -> bool:
        return self.kind == "b"

    @property
    def is_integer(self) -> bool:
        return self.kind in "iu"

    @property
    def is_float(self) -> bool:
        return self.kind == "f"

    @property
    def rank(self) -> int:
        return {"b": 0, "i": 1, "u": 1, "f": 2}[self.kind]

    @property
    def limits(self) -> tuple[int, int]:
        return _limits(self.dtype)

    @property
    def size(self) -> int:
        return np.dtype(self.dtype).itemsize

    @property
    def numpy(self) -> "Type":
        return replace(self, python=False) if self.python else self

    def holds(self, other: "Type") -> bool:
        """Of two integer types."""
        return self.limits[0] <= other.limits[0] and other.limits[1] <= self.limits[1]


@cache
def _limits(dtype: str) -> tuple[int, int]:
    return (0, 1) if dtype == "bool" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


BOOL, INT = Type("bool", python=True), Type("int64", python=True)
DOUBLE = Type("float64")
DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    "float32",
    "float64",
)


def sized(dtype: str) -> Type:
    """A NumPy type that was asked for by name."""
    return Type(dtype, wraps=dtype[0] in "iu")


def of_data(dtype: str) -> Type:
    """Of an array from outside. NumPy makes int64 of plain integers, so those do not wrap."""
    return INT.numpy if dtype == "int64" else sized(dtype)


@cache
def promoted(a: Type, b: Type, real: Type) -> Type:
    """The type of arithmetic on the two. `real` is the model's `float`."""
    if a.python or b.python:
        low, high = sorted((a, b), key=lambda t: (t.rank, not t.python))
        return high if low.python else high.numpy
    dtype = np.promote_types(a.dtype, b.dtype).name
    if dtype == "float64" and dtype not in (a.dtype, b.dtype):
        dtype = real.dtype
    return Type(dtype, wraps=dtype[0] in "iu" and (a.wraps or b.wraps))


@cache
def joined(a: Type, b: Type, real: Type) -> Type:
    """The type of a variable that holds now one and now the other."""
    if a == b:
        return a
    # Which of them a sample has decides whether its arithmetic wraps, so overflow is a fault.
    return replace(promoted(a, b, real), wraps=False)
