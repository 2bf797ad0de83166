"""Products, differences and linear algebra."""

import numpy as np

from settled.translator.library.registry import written
from settled.translator.library.written import Array, Number


@written("matmul dot")
def matmul(a: Array, b: Array, /) -> Array:
    left, right = np.asarray(a), np.asarray(b)
    if np.ndim(left) == 0 or np.ndim(right) == 0:
        return left * right
    if left.ndim > 2 or right.ndim > 2:
        raise ValueError("`@` takes vectors and matrices only; loop over the other axes")
    if left.shape[-1] != right.shape[0]:
        raise ValueError("the lengths in `@` do not match")
    zero = np.zeros(1, left.dtype) * np.zeros(1, right.dtype)
    if left.ndim == 1 and right.ndim == 1:
        return _inner(left, right, zero[0])
    rows = left if left.ndim == 2 else left[None]
    columns = right.T if right.ndim == 2 else right[None]
    result = np.empty((len(rows), len(columns)), zero.dtype)
    for i in range(len(rows)):
        for j in range(len(columns)):
            result[i, j] = _inner(rows[i], columns[j], zero[0])
    return result[0] if left.ndim == 1 else result[:, 0] if right.ndim == 1 else result


def _inner(left: Array, right: Array, result: Number) -> Number:
    for x, y in zip(left, right, strict=False):
        result = np.add(result, x * y)
    return result


@written("outer")
def outer(a: Array, b: Array) -> Array:
    return np.ravel(a)[:, None] * np.ravel(b)


@written("cross")
def cross(a: Array, b: Array) -> Array:
    (a0, a1, a2), (b0, b1, b2) = a, b
    return np.array([a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0])


@written("diag")
def diag(v: Array) -> Array:
    v = np.asarray(v)
    if v.ndim == 1:
        return np.where(np.eye(len(v), dtype=bool), v, 0)
    steps = np.arange(min(v.shape[0], v.shape[1]))
    return v[steps, steps]


@written("trace")
def trace(a: Array) -> Number:
    return diag(a).sum()


@written("fill_diagonal")
def fill_diagonal(a: Array, val: Number) -> None:
    steps = np.arange(min(a.shape[0], a.shape[1]))
    a[steps, steps] = val


@written("diff")
def diff(a: Array, *, axis: int = -1, prepend: Number = None, append: Number = None) -> Array:
    a = np.asarray(a)
    if prepend is not None:
        return diff(np.hstack((prepend, a)), append=append)
    if append is not None:
        return diff(np.hstack((a, append)))
    if axis == -1 or axis == a.ndim - 1:
        return a[..., 1:] - a[..., :-1]
    if axis != 0:
        raise ValueError("np.diff works along the first or the last axis")
    return a[1:] - a[:-1]


@written("trapezoid")
def trapezoid(y: Array, x: Array = None, dx: Number = 1.0) -> Number:
    y = np.asarray(y)
    return ((dx if x is None else diff(x)) * (y[..., 1:] + y[..., :-1]) / 2).sum(axis=-1)


@written("average")
def average(a: Array, *, weights: Array = None) -> Number:
    return np.mean(a) if weights is None else np.sum(np.multiply(a, weights)) / np.sum(weights)


@written("polyval")
def polyval(p: Array, x: Number) -> Number:
    result = np.multiply(x, 0)
    for coefficient in p:
        result = np.asarray(result * x + coefficient)
    return result


@written("logaddexp")
def logaddexp(x1: Number, x2: Number, /) -> Number:
    gap = np.where(np.equal(x1, x2), 0.0, np.abs(np.subtract(x1, x2)))
    return np.maximum(x1, x2) + np.log1p(np.exp(-gap))


@written("norm", "numpy.linalg")
def norm(x: Array, *, axis: Number = None, keepdims: bool = False) -> Number:
    return np.sqrt(np.sum(np.square(np.multiply(x, 1.0)), axis=axis, keepdims=keepdims))


@written("cholesky", "numpy.linalg")
def cholesky(a: Array) -> Array:
    factor = np.zeros(np.shape(a))
    for i in range(len(factor)):
        for j in range(i + 1):
            rest = a[i][j] - _inner(factor[i, :j], factor[j, :j], 0.0)
            if i == j and not rest > 0:
                raise ValueError("the matrix is not positive definite")
            factor[i, j] = np.sqrt(rest) if i == j else rest / factor[j, j]
    return factor


@written("solve", "numpy.linalg")
def solve(a: Array, b: Array) -> Array:
    """Gaussian elimination with partial pivoting."""
    matrix, x = np.array(a, float), np.array(b, float)
    if matrix.shape != (len(x), len(x)):
        raise ValueError("np.linalg.solve needs a square matrix with a row for each value")
    for i in range(len(x)):
        pivot = i + np.argmax(np.abs(matrix[i:, i]))
        if matrix[pivot, i] == 0:
            raise ValueError("the matrix is singular")
        matrix[[i, pivot]], x[[i, pivot]] = np.array(matrix[[pivot, i]]), np.array(x[[pivot, i]])
        for row in range(i + 1, len(x)):
            share = matrix[row, i] / matrix[i, i]
            matrix[row] -= share * matrix[i]
            x[row] -= share * x[i]
    for i in range(len(x) - 1, -1, -1):
        for column in range(i + 1, len(x)):
            x[i] -= matrix[i, column] * x[column]
        x[i] /= matrix[i, i]
    return x


@written("inv", "numpy.linalg")
def inv(a: Array) -> Array:
    return solve(a, np.eye(len(a)))
