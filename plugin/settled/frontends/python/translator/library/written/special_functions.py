"""Those of scipy.special's functions that are short formulas of others."""

from . import Array, Number, Real, cancels, elementwise, log_beta, np, special, undefined, written


@written("expit", "scipy.special")
def expit(x: Array, /) -> Array:
    return 1 / (1 + np.exp(np.multiply(x, -1.0)))


@elementwise("logit", "scipy.special")
def logit(p: Real) -> Number:
    return (p - 0.5) * np.inf if p == 0 or p == 1 else np.log(p / (1 - p))


@elementwise("xlogy", "scipy.special")
def xlogy(x: Number, y: Number) -> Number:
    if x == 0 and y == y:
        return 0.0
    return x * (-np.inf if y == 0 else np.log(y))


@elementwise("xlog1py", "scipy.special")
def xlog1py(x: Number, y: Number) -> Number:
    if x == 0 and y == y:
        return 0.0
    return x * (-np.inf if y == -1 else np.log1p(y))


def log_of_beta(name: str, a: Number, b: Number) -> Number:
    """`name` is that of the function which the model calls."""
    if cancels(name, a) | cancels(name, b):
        return log_beta(a, b)
    return special.gammaln(a) + special.gammaln(b) - special.gammaln(a + b)


@elementwise("betaln", "scipy.special")
def betaln(a: Real, b: Real) -> Number:
    result = log_of_beta("betaln", a, b)
    undefined((result != result) & (a == a) & (b == b), "math domain error in betaln")
    return result
