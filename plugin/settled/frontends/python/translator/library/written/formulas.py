"""The functions of numbers that are short formulas of others."""

from . import Array, Double, Number, Real, elementwise, kind, np, require, written


@elementwise("logaddexp")
def logaddexp(x1: Real, x2: Real) -> Number:
    gap = 0.0 if x1 == x2 else abs(x1 - x2)
    return np.maximum(x1, x2) + np.log1p(np.exp(-gap))


@elementwise("fmin")
def fmin(x1: Number, x2: Number) -> Number:
    return np.where((x1 <= x2) | (x2 != x2), x1, x2)


@elementwise("fmax")
def fmax(x1: Number, x2: Number) -> Number:
    return np.where((x1 >= x2) | (x2 != x2), x1, x2)


@elementwise("heaviside")
def heaviside(x1: Number, x2: Number) -> Number:
    return np.where(x1 == 0, x2, (np.sign(x1) + 1) / 2)


@elementwise("sinc")
def sinc(x: Number) -> Number:
    return np.sin(np.pi * x) / (np.pi * x) if x != 0 else 1.0


@written("float_power")
def float_power(x1: Array, x2: Array, /) -> Array:
    return np.power(np.asarray(x1, float), x2)


@written("nan_to_num")
def nan_to_num(
    x: Array, *, nan: Number = 0.0, posinf: Number = None, neginf: Number = None
) -> Array:
    x = np.array(x)
    if kind(x) != "f":
        return x
    high = np.finfo(x.dtype).max if posinf is None else posinf
    low = np.finfo(x.dtype).min if neginf is None else neginf
    return np.where(x != x, nan, np.where(np.isinf(x), np.where(x > 0, high, low), x)).astype(
        x.dtype
    )


@written("isclose")
def isclose(
    a: Array, b: Real, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    near = np.abs(np.multiply(a, 1.0) - np.multiply(b, 1.0)) <= atol + rtol * np.abs(b)
    return (near & np.isfinite(b)) | np.equal(a, b) | (equal_nan & np.isnan(a) & np.isnan(b))


@written("allclose")
def allclose(
    a: Array, b: Real, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol, equal_nan)))


@written("isclose", "math")
def numbers_close(a: Double, b: Double, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    close = abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return bool(a == b or (close and np.isfinite(a - b)))


@written("dist", "math")
def dist(p: Double, q: Double, /) -> float:
    require(len(p) == len(q), "the points differ in length.")
    return float(np.linalg.norm(np.subtract(p, q)))


@written("is_integer", "number")
def is_integer(x: Number, /) -> bool:
    return bool(np.isfinite(x) and x == np.floor(x))
