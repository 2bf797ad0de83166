"""The laws that the typed form draws from. Each is a method of the kernel's `Sample`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..scalars import Type
from . import quantiles
from .intervals import Range, clear_of_far, whole
from .quantiles import by_scipy, exponential


@dataclass(frozen=True, eq=False)
class Law:
    name: str
    # Of a Tail and the arguments. A probe can tilt the laws that have one: see python/tilt.hpp.
    quantile: Callable[..., ArrayLike] | None = None
    range: Callable[[list[Range], Type], Range] = lambda args, type: whole(type)
    is_template: bool = False  # of its result's type
    cost: int = 100  # very roughly, in instructions
    vectorises: bool = False
    abrupt_ends: tuple[bool, bool] = (False, False)  # the lower and the upper; others are tails
    is_flat: bool = False
    is_count: bool = False  # one that is nearly always zero is a branch by itself


def _range_of_uniform(args: list[Range], type: Type) -> Range:
    return (2.0**-33, 1 - 2.0**-24) if type.dtype == "float32" else (2.0**-53, 1 - 2.0**-53)


def _range_of_count(args: list[Range], type: Type) -> Range:
    return 0, (2**53 if args[0][1] <= 2**52 else type.limits[1])


_LOWER, _BOTH = (True, False), (True, True)
_standard = partial(Law, is_template=True, cost=10, vectorises=True)
_flat = partial(Law, cost=10, abrupt_ends=_BOTH, is_flat=True)

UNIFORM = _flat(
    "uniform", lambda at: at.below, _range_of_uniform, is_template=True, vectorises=True
)
NORMAL = _standard("normal", quantiles.normal, lambda *_: (-9.0, 9.0))
EXPONENTIAL = _standard("exponential", exponential, lambda *_: (0.0, 64.0), abrupt_ends=_LOWER)
WEIBULL = Law("weibull", lambda at, a: exponential(at) ** (1 / a), abrupt_ends=_LOWER)
GAMMA = Law("gamma", lambda at, shape: by_scipy("gammaincinv", shape, at.below))
LOG_GAMMA = Law("log_gamma")
CHISQUARE = Law("chisquare", lambda at, df: 2 * by_scipy("gammaincinv", df / 2, at.below))
BETA = Law("beta", lambda at, a, b: by_scipy("betaincinv", a, b, at.below), abrupt_ends=_BOTH)
STANDARD_T = Law("standard_t", lambda at, df: by_scipy("stdtrit", df, at.below))

BELOW = _flat("below", quantiles.below, lambda args, _: clear_of_far((0, max(args[0][1] - 1, 0))))
UP_TO = Law("up_to")
BITS32 = Law("bits32", cost=10, vectorises=True)
POISSON = Law("poisson", quantiles.poisson, _range_of_count, is_count=True)
BINOMIAL = Law("binomial", quantiles.binomial, _range_of_count, is_count=True)
GEOMETRIC = Law(
    "geometric", lambda at, p: 1 + np.floor(exponential(at) / -np.log1p(-p)), abrupt_ends=_LOWER
)

INDEX = Law("index")  # the sample's own, which is no draw and no method
