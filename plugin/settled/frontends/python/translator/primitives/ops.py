"""The operations of the typed form. Their C++ is in kernels/include/settled/python/."""

from functools import partial
from operator import add, and_, eq, inv, le, lt, mul, ne, neg, not_, or_, sub, truediv, xor
from typing import Any

import numpy as np

from . import intervals
from .intervals import NO, YES, equality, monotone, ordering
from .operation import Cast, Domain, IntegerPower, Operation, Passing
from .quantiles import by_scipy

_LARGEST_EXPONENT = 4096  # of a constant that is worked out in full

FINITE = Domain(is_open=True)
_POSITIVE, _UNIT = Domain(0, is_open=True), Domain(-1, 1)


def _quotient(a: float, b: float) -> float:
    return a // b if b or not isinstance(b, int) else 0


def _remainder(a: float, b: float) -> float:
    return a % b if b or not isinstance(b, int) else 0


def _power(a: int, b: int) -> int | None:
    return a ** max(b, 0) if b <= _LARGEST_EXPONENT else None


def _shifted_left(a: int, b: int) -> int | None:
    return a << max(b, 0) if b <= _LARGEST_EXPONENT else None


def _function(name: str, sketch: np.ufunc, also: str = "", **traits: Any) -> Operation:
    """One that `math` has by this name, and NumPy by that of the sketch."""
    known_as = f"math.{name} numpy.{sketch.__name__} {also}".strip()
    return Operation(name, sketch.nin, sketch, known_as=known_as, **traits)


_cheap = partial(Operation, cost=1)
_called = partial(Operation, vectorises=False)
_arithmetic = partial(_cheap, kinds="if")
_shift = partial(_cheap, kinds="i", passing=Passing.ALIKE_IN_FULL)
_comparison = partial(_cheap, kinds="bif", passing=Passing.AS_THEY_ARE, compares=True)
_division = partial(_called, kinds="if", divides=True)
_special = partial(_called, is_nan_if_undefined=True)

# Moving and choosing
COPY = Operation(
    "copy",
    1,
    np.positive,
    lambda x: x,
    lambda args, *_: args[0],
    "bif",
    template="{}",
    passing=Passing.AS_THE_RESULT,
    cost=0,
    keeps_apart=True,
)
CAST = Cast(
    "cast",
    1,
    range=intervals.of_cast,
    kinds="bif",
    template="py::cast<{type}>({})",
    passing=Passing.AS_THEY_ARE,
    cost=1,
    keeps_apart=True,
)
SELECT = _cheap(
    "select", 3, np.where, None, intervals.of_choice, "bif", passing=Passing.ALIKE_AFTER_CONDITION
)
LESSER = _arithmetic("lesser", 2, np.minimum, min, monotone(min))
GREATER = _arithmetic("greater", 2, np.maximum, max, monotone(max))
FROM_EITHER_END = Operation("from_either_end", 2, range=intervals.POSITION, kinds="i")

# Arithmetic
ADD = _arithmetic("add", 2, np.add, add, intervals.SUM, neutral=0, can_overflow=True)
SUBTRACT = _arithmetic("subtract", 2, np.subtract, sub, intervals.DIFFERENCE, can_overflow=True)
MULTIPLY = _arithmetic("multiply", 2, np.multiply, mul, monotone(mul), neutral=1, can_overflow=True)
NEGATIVE = _arithmetic("negative", 1, np.negative, neg, monotone(neg), keeps_apart=True)
ABSOLUTE = _arithmetic("absolute", 1, np.absolute, abs, intervals.SIZE, keeps_apart=True)
DIVIDE = Operation("divide", 2, np.divide, truediv, intervals.QUOTIENT, divides=True)
FLOOR_DIVIDE = _division(
    "floor_divide", 2, np.floor_divide, _quotient, intervals.FLOOR_QUOTIENT, can_overflow=True
)
REMAINDER = _division("remainder", 2, np.remainder, _remainder, intervals.REMAINDER)
POWER = Operation("power", 2, np.power, keeps_apart=True)
INTEGER_POWER = IntegerPower(
    "integer_power", 2, np.power, _power, intervals.POWER, "i", vectorises=False, can_overflow=True
)
MODULAR_POWER = _called("modular_power", 3, kinds="i")

# Bits
BIT_AND = _cheap("bit_and", 2, np.minimum, and_, intervals.AND, "bi")
BIT_OR = _cheap("bit_or", 2, np.maximum, or_, intervals.OR, "bi", neutral=0)
BIT_XOR = _cheap("bit_xor", 2, None, xor, intervals.XOR, "bi")
INVERT = _cheap("invert", 1, None, inv, kinds="i")
LOGICAL_NOT = _cheap("logical_not", 1, np.logical_not, not_, intervals.NOT, "b")
SHIFT_LEFT = _shift("shift_left", 2, None, _shifted_left, intervals.LEFT_SHIFT, can_overflow=True)
SHIFT_RIGHT = _shift("shift_right", 2, None, lambda a, b: a >> max(b, 0), intervals.RIGHT_SHIFT)

# Tests
LESS = _comparison("less", 2, np.less, lt, ordering(lt))
LESS_EQUAL = _comparison("less_equal", 2, np.less_equal, le, ordering(le))
EQUAL = _comparison("equal", 2, np.equal, eq, equality(when_apart=NO))
NOT_EQUAL = _comparison("not_equal", 2, np.not_equal, ne, equality(when_apart=YES))
ISNAN = _cheap("isnan", 1, np.isnan, np.isnan, intervals.NOT_FINITE)
ISINF = _cheap("isinf", 1, np.isinf, np.isinf, intervals.NOT_FINITE)
ISFINITE = _cheap("isfinite", 1, np.isfinite, np.isfinite)
STAYS_FINITE = Operation("stays_finite", 2)  # of a function's argument and its result
EXP_STAYS_FINITE = Operation("exp_stays_finite", 2)  # the same, but written as one with its EXP

# Rounding
FLOOR = _cheap("floor", 1, np.floor, np.floor, monotone(np.floor))
CEIL = _cheap("ceil", 1, np.ceil, np.ceil, monotone(np.ceil))
TRUNC = _cheap("trunc", 1, np.trunc, np.trunc, monotone(np.trunc))
RINT = _cheap("rint", 1, np.rint, np.rint, monotone(np.rint))
ROUND_SCALED = Operation("round_scaled", 2)  # as NumPy rounds to a power of ten
ROUND_DECIMAL = Operation("round_decimal", 2)  # as Python does

# Functions
SQRT = _function(
    "sqrt", np.sqrt, exact=np.sqrt, range=intervals.ROOT, domain=Domain(0), keeps_apart=True
)
CBRT = _function("cbrt", np.cbrt, also="scipy.special.cbrt")
HYPOT = Operation("hypot", 2, np.hypot, known_as="numpy.hypot")
COPYSIGN = _function("copysign", np.copysign)
FMOD = _called("fmod", 2, np.fmod, divides=True, known_as="math.fmod")
EXP = _function("exp", np.exp, can_overflow=True, keeps_apart=True)
EXP2 = _function("exp2", np.exp2, can_overflow=True)
EXPM1 = _function("expm1", np.expm1, can_overflow=True)
LOG = Operation("log", 1, np.log, domain=_POSITIVE, keeps_apart=True, known_as="numpy.log")
LOG2 = _function("log2", np.log2, domain=_POSITIVE)
LOG10 = _function("log10", np.log10, domain=_POSITIVE)
LOG1P = _function("log1p", np.log1p, domain=Domain(-1, is_open=True))
SIN = _function("sin", np.sin, domain=FINITE, vectorises=False)
COS = _function("cos", np.cos, domain=FINITE, vectorises=False)
TAN = _function("tan", np.tan, domain=FINITE, vectorises=False)
ASIN = _function("asin", np.arcsin, domain=_UNIT)
ACOS = _function("acos", np.arccos, domain=_UNIT)
ATAN = _function("atan", np.arctan)
ATAN2 = _function("atan2", np.arctan2)
SINH = _function("sinh", np.sinh, can_overflow=True)
COSH = _function("cosh", np.cosh, can_overflow=True)
TANH = _function("tanh", np.tanh)
ASINH = _function("asinh", np.arcsinh)
ACOSH = _function("acosh", np.arccosh, domain=Domain(1))
ATANH = _function("atanh", np.arctanh, domain=Domain(-1, 1, is_open=True))

# Special functions
ERF = Operation("erf", 1, partial(by_scipy, "erf"), known_as="math.erf scipy.special.erf")
ERFC = Operation("erfc", 1, partial(by_scipy, "erfc"), known_as="math.erfc scipy.special.erfc")
LGAMMA = _called("lgamma", 1, can_overflow=True, known_as="math.lgamma scipy.special.gammaln")
TGAMMA = _special("tgamma", 1, can_overflow=True, known_as="math.gamma scipy.special.gamma")
NDTR = _called("ndtr", 1, partial(by_scipy, "ndtr"), known_as="scipy.special.ndtr")
NDTRI = _special("ndtri", 1, partial(by_scipy, "ndtri"), known_as="scipy.special.ndtri")
GAMMAINC = _special("gammainc", 2, known_as="scipy.special.gammainc")
GAMMAINCC = _special("gammaincc", 2, known_as="scipy.special.gammaincc")
BETAINC = _special("betainc", 3, known_as="scipy.special.betainc")
BETAINCC = _special("betaincc", 3, vectorises=True, known_as="scipy.special.betaincc")
STDTR = _special("stdtr", 2, known_as="scipy.special.stdtr")
STDTRIT = _special("stdtrit", 2, known_as="scipy.special.stdtrit")
LOG_BETA = Operation("log_beta", 2)
LOG_BETA_DENSITY = Operation("log_beta_density", 3)
LOG_POISSON_MASS = Operation("log_poisson_mass", 2)

# The passes put these in place of others, where they give the same bits.
FIRST = Operation("first", 2, kinds="i")
NATURAL_FLOOR_DIVIDE = Operation("natural_floor_divide", 2, kinds="i")
NATURAL_REMAINDER = Operation("natural_remainder", 2, kinds="i")
DIVIDE_BY_CONSTANT = Operation("divide_by_constant", 2)
DIVIDE_MODERATE = Operation("divide_moderate", 2)
LOG_NORMAL = Operation("log_normal", 1)
NEAR_SIN = Operation("near_sin", 1)
NEAR_COS = Operation("near_cos", 1)
TAME_EXP = Operation("tame_exp", 2, template="py::exp<tame>({})", passing=Passing.AS_THEY_ARE)
UNIFORM_OF = Operation("uniform_of", 1, kinds="i")
EDGE_WORD = Operation("edge_word", 3, passing=Passing.AS_THEY_ARE)
HAS_EDGE_WORD = Operation("has_edge_word", 3, passing=Passing.AS_THEY_ARE)

DECLARED = [each for each in globals().values() if isinstance(each, Operation)]
