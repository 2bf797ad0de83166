"""What the stages know of an operation. ops.py declares each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from numpy.typing import ArrayLike

from ..scalars import Type
from .intervals import EITHER, YES, ByKind, Range, Rule, within


class Passing(Enum):
    """The types in which the C++ takes the arguments."""

    ALIKE = auto()  # the first one's; 32 bits if all of them and the result fit in that
    ALIKE_AFTER_CONDITION = auto()
    ALIKE_IN_FULL = auto()  # the result depends on the type's width
    AS_THEY_ARE = auto()
    AS_THE_RESULT = auto()


class Domain(NamedTuple):
    """Of the first argument."""

    low: float = -math.inf
    high: float = math.inf
    is_open: bool = False


_UNKNOWN, _EVERYWHERE = ByKind(), Domain()


@dataclass(frozen=True, eq=False)
class Operation:
    name: str  # of its function in the namespace `py`
    arity: int
    sketch: Callable[..., ArrayLike] | None = None  # roughly, on arrays of floats
    exact: Callable[..., float | None] | None = None  # only if the host gets the kernel's bits
    range: Rule = _UNKNOWN
    kinds: str = "f"  # of the numbers that it takes, as Type.kind has them

    template: str = ""  # its C++, if that is no plain call; {type} is the result's
    passing: Passing = Passing.ALIKE
    cost: int = 12  # very roughly, in instructions
    vectorises: bool = True

    neutral: int | None = None  # with this integer as one argument, it gives the other
    compares: bool = False
    keeps_apart: bool = False  # first arguments that differ almost surely give results that differ

    known_as: str = ""  # the functions by which a model calls it, if they do nothing more
    domain: Domain = _EVERYWHERE
    is_nan_if_undefined: bool = False
    divides: bool = False  # by its second argument
    can_overflow: bool = False

    @cached_property
    def cxx(self) -> str:
        """With a place for each argument."""
        return self.template or f"py::{self.name}({', '.join(['{}'] * self.arity)})"

    @property
    def is_cheap(self) -> bool:
        """Worth working out on both sides of a choice, to spare a branch."""
        return self.cost <= 1

    def fold(self, values: list[float], given: Type, type: Type) -> float | None:
        """Its result, before that is rounded or wrapped. `given` is the first argument's type."""
        return self.exact(*values) if self.exact else None

    @cached_property
    def fits(self) -> "Operation":
        """The test of whether its result on integers fits in their type."""

        def rule(args: list[Range], given: Type, type: Type) -> Range:
            unbounded = self.range.integers if isinstance(self.range, ByKind) else None
            return YES if unbounded and within(unbounded(*args), given.limits) else EITHER

        return _Fits(f"{self.name}_fits", self.arity, None, self.exact, rule, "i")


class _Fits(Operation):
    def fold(self, values: list[float], given: Type, type: Type) -> float | None:
        if (result := super().fold(values, given, type)) is None:
            return None
        return given.python or within((result, result), given.limits)


class Cast(Operation):
    def fold(self, values: list[float], given: Type, type: Type) -> float | None:
        return values[0] if not type.is_integer or abs(values[0]) < math.inf else 0


class IntegerPower(Operation):
    def fold(self, values: list[float], given: Type, type: Type) -> float | None:
        if type.python:
            return super().fold(values, given, type)
        base, exponent = map(int, values)
        return pow(base, max(exponent, 0), 2**64)
