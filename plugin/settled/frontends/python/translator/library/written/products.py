"""Products of vectors and matrices."""

from . import Array, Function, Number, as_arrays, fixed, flat, np, require, written


def sum_of_products(left: Array, right: Array) -> Number:
    result = left.dtype(0) * right.dtype(0)
    for x, y in zip(left, right, strict=False):
        result = np.add(result, x * y)
    return result


@written("matmul")
def matmul(a: Array, b: Array, /) -> Array:
    left, right = np.asarray(a), np.asarray(b)
    require(
        1 <= np.ndim(left) <= 2 and 1 <= np.ndim(right) <= 2, "`@` takes vectors and matrices here."
    )
    require(left.shape[-1] == right.shape[0], "the lengths in `@` do not match.")
    if left.ndim == 1 and right.ndim == 1:
        return sum_of_products(left, right)
    rows = left if left.ndim == 2 else left[None]
    columns = right.T if right.ndim == 2 else right[None]
    result = np.empty((len(rows), len(columns)), (left.dtype(0) * right.dtype(0)).dtype)
    for i in range(len(rows)):
        for j in range(len(columns)):
            result[i, j] = sum_of_products(rows[i], columns[j])
    return result[0] if left.ndim == 1 else result[:, 0] if right.ndim == 1 else result


@written("dot")
def dot(a: Array, b: Array) -> Array:
    if np.ndim(a) and np.ndim(b):
        return matmul(a, b)
    return np.multiply(*as_arrays("dot", a, b))


@written("inner")
def inner(a: Array, b: Array, /) -> Array:
    return dot(a, np.transpose(b) if np.ndim(a) and np.ndim(b) == 2 else b)


@written("outer")
def outer(a: Array, b: Array) -> Array:
    return flat(a)[:, None] * flat(b)


@written("kron")
def kron(a: Array, b: Array) -> Array:
    require(
        1 <= np.ndim(a) <= 2 and 1 <= np.ndim(b) <= 2, "np.kron takes vectors and matrices here."
    )
    left, right = np.atleast_2d(a), np.atleast_2d(b)
    blocks = np.array(left[:, None, :, None] * right[None, :, None, :])
    matrix = blocks.reshape((len(left) * len(right), left.shape[1] * right.shape[1]))
    return matrix if np.ndim(a) == 2 or np.ndim(b) == 2 else matrix[0]


def of_pairs(function: Function, a: Array, b: Array) -> Array:
    return function(flat(a)[:, None], flat(b)).reshape((*np.shape(a), *np.shape(b)))


@written("cross")
def cross(a: Array, b: Array) -> Array:
    a, b = np.asarray(a), np.asarray(b)
    require(
        a.shape[-1] == 3 and b.shape[-1] == 3, "np.cross takes vectors of 3 along the last axis."
    )
    (a0, a1, a2), (b0, b1, b2) = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
    return np.stack([a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0], axis=-1)


@written("trace")
def trace(a: Array, offset: int = 0) -> Number:
    return np.diagonal(a, offset).sum()


@written("norm", "numpy.linalg")
def norm(x: Array, ord: Number = None, axis: Number = None, keepdims: bool = False) -> Number:
    sizes = np.abs(np.multiply(x, 1.0))
    if ord is None or ord == "fro":
        return np.sqrt(np.sum(sizes * sizes, axis=axis, keepdims=keepdims))
    require(
        np.ndim(x) == 1 if axis is None else np.ndim(axis) == 0,
        "of a matrix's norms there is only Frobenius's here.",
    )
    ord = fixed(ord, "ord")
    if abs(ord) == np.inf:
        return (np.max if ord > 0 else np.min)(sizes, axis=axis, keepdims=keepdims)
    if ord == 0:
        return np.sum(sizes != 0, axis=axis, keepdims=keepdims) * 1.0
    return np.sum(sizes**ord, axis=axis, keepdims=keepdims) ** (1 / ord)
