"""The relatives of the gamma function in scipy.special."""

import math

from . import (
    Array,
    Number,
    Real,
    elementwise,
    fixed,
    kind,
    mapped,
    np,
    real,
    require,
    special,
    undefined,
    written,
)
from .special_functions import betaln

_MOST_FACTORS = 64


def _is_pole(x: Number) -> Number:
    return x <= 0 and x == np.floor(x)


def _sign_of_gamma(x: Number) -> Number:
    return -1 if x < 0 and np.floor(x) % 2 == 1 else 1


def _sign_of_beta(a: Number, b: Number) -> Number:
    return _sign_of_gamma(a) * _sign_of_gamma(b) * _sign_of_gamma(a + b)


@elementwise("beta", "scipy.special")
def beta(a: Real, b: Real, /) -> Number:
    if _is_pole(a) or _is_pole(b):
        raise ValueError("special.beta takes no zero or negative whole number here")
    return 0.0 if _is_pole(a + b) else _sign_of_beta(a, b) * np.exp(betaln(a, b))


@elementwise("binom", "scipy.special")
def binom(x: Real, y: Real, /) -> Number:
    is_void = _is_pole(x + 1)
    undefined(is_void, "math domain error in binom")
    if is_void or x != x or y != y:
        return np.nan
    if _is_pole(y + 1) or _is_pole(x - y + 1):
        return 0.0
    k = min(y, x - y) if x == np.floor(x) else y
    if k == np.floor(k) and k <= _MOST_FACTORS:
        result = np.multiply(x, 0.0) + 1
        for i in range(1, int(k) + 1):
            result = result * (x - (k - i)) / i  # each is a coefficient, so small ones are exact
        return result
    a, b = x - y + 1, y + 1
    return _sign_of_beta(a, b) * np.exp(-betaln(a, b) - np.log(abs(x + 1))) * np.sign(x + 1)


def _choices(n: Number, k: Number) -> Number:
    return binom(n, k) if 0 <= k <= n else 0.0


@written("comb", "scipy.special")
def comb(N: Array, k: Array, *, exact: bool = False) -> Array:
    if not fixed(bool(exact), "exact"):
        return mapped(_choices, real(N, "comb"), real(k, "comb"))
    require(np.ndim(N) == 0 and np.ndim(k) == 0, "`exact` takes numbers, and no arrays.")
    if int(N) != N or int(k) != k:
        raise ValueError("`exact` takes whole numbers")
    return math.comb(int(N), int(k)) if 0 <= k <= N else 0


def _factorial(n: Number) -> Number:
    return 0.0 if n < 0 else special.gamma(n + 1.0)


@written("factorial", "scipy.special")
def factorial(n: Array, exact: bool = False) -> Array:
    if not fixed(bool(exact), "exact"):
        return mapped(_factorial, real(n, "factorial"))
    require(np.ndim(n) == 0 and kind(n) != "f", "`exact` takes one integer here.")
    return math.factorial(int(n)) if n >= 0 else 0


def _digamma_of_positive(x: Number) -> Number:
    """The recurrence leads up to where the asymptotic series has all the digits."""
    steps = x * 0.0 if x < 16 else 0.0
    while x < 16:
        steps, x = steps + 1 / x, x + 1
    r = (1 / x) ** 2
    series = r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r * (1 / 240 - r / 132))))
    return np.log(x) - 0.5 / x - series - steps


@elementwise("digamma psi", "scipy.special")
def digamma(z: Real, /) -> Number:
    z = np.multiply(z, 1.0)
    undefined(_is_pole(z), "math domain error in digamma")
    if _is_pole(z):
        return np.copysign(np.inf, -z) if z == 0 else np.nan
    reflection = np.pi / np.tan(np.pi * (z - np.rint(z))) if z < 0 else 0.0
    return _digamma_of_positive(1 - z if z < 0 else z) - reflection
