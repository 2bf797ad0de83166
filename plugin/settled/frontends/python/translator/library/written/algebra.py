"""Factorisations of small matrices, and what they solve."""

from . import Array, Number, np, require, written
from .products import sum_of_products

_MOST_SWEEPS = 40  # Jacobi's methods need about 10


def _square(a: Array) -> Array:
    require(np.ndim(a) == 2 and np.shape(a)[0] == np.shape(a)[1], "this needs one square matrix.")
    return a


def _floats(a: Array) -> Array:
    return np.array(np.multiply(a, 1.0))


@written("cholesky", "numpy.linalg")
def cholesky(a: Array, /) -> Array:
    factor = _floats(_square(a))
    for i in range(len(factor)):
        for j in range(i + 1):
            rest = factor[i, j] - sum_of_products(factor[i, :j], factor[j, :j])
            if i == j and not rest > 0:
                raise ValueError("the matrix is not positive definite")
            factor[i, j] = np.sqrt(rest) if i == j else rest / factor[j, j]
        factor[i, i + 1 :] = 0
    return factor


def _eliminate(matrix: Array) -> int:
    """Gauss's, with partial pivoting. Gives the sign of the rows' order, or 0 if it is singular."""
    sign = 1
    for i in range(len(matrix)):
        pivot = i
        for row in range(i + 1, len(matrix)):
            pivot = row if abs(matrix[row, i]) > abs(matrix[pivot, i]) else pivot
        if matrix[pivot, i] == 0:
            return 0
        if pivot != i:
            sign = -sign
            for j in range(i, matrix.shape[1]):
                matrix[i, j], matrix[pivot, j] = matrix[pivot, j], matrix[i, j]
        for row in range(i + 1, len(matrix)):
            share = matrix[row, i] / matrix[i, i]
            for j in range(i + 1, matrix.shape[1]):
                matrix[row, j] -= share * matrix[i, j]
    return sign


def _require_values(a: Array, b: Array) -> None:
    require(
        np.ndim(a) == 2 and 1 <= np.ndim(b) <= 2 and len(b) == len(a),
        "the right side does not match the matrix.",
    )


@written("solve", "numpy.linalg")
def solve(a: Array, b: Array) -> Array:
    _require_values(_square(a), b)
    both, size = _floats(np.column_stack((a, b))), len(a)
    if _eliminate(both) == 0:
        raise ValueError("the matrix is singular")
    x = np.empty(np.shape(b), both.dtype)
    columns = x[:, None] if x.ndim == 1 else x
    for j in range(columns.shape[1]):
        for i in range(size - 1, -1, -1):
            known = sum_of_products(both[i, i + 1 : size], columns[i + 1 :, j])
            columns[i, j] = (both[i, size + j] - known) / both[i, i]
    return x


@written("inv", "numpy.linalg")
def inv(a: Array) -> Array:
    return solve(a, np.eye(len(a), dtype=np.asarray(a).dtype))


@written("det", "numpy.linalg")
def det(a: Array) -> Number:
    matrix = _floats(_square(a))
    return _eliminate(matrix) * np.diagonal(matrix).prod()


@written("matrix_power", "numpy.linalg")
def matrix_power(a: Array, n: int) -> Array:
    require(n >= 0, "the power cannot be negative here.")
    square = np.array(_square(a))
    result = np.array(np.eye(len(square), dtype=square.dtype))
    while n > 0:
        if n & 1:
            result[:] = result @ square
        n >>= 1
        if n > 0:
            square[:] = square @ square
    return result


def _rotation(first: Number, second: Number, between: Number) -> tuple[Number, Number]:
    """The cosine and sine that make a symmetric 2 x 2 matrix diagonal."""
    ratio = (second - first) / (2 * between)
    tangent = np.copysign(1, ratio) / (abs(ratio) + np.hypot(1, ratio))
    cosine = 1 / np.hypot(1, tangent)
    return cosine, cosine * tangent


def _rotate(rows: Array, i: int, j: int, cosine: Number, sine: Number) -> None:
    for k in range(rows.shape[1]):
        x, y = rows[i, k], rows[j, k]
        rows[i, k], rows[j, k] = cosine * x - sine * y, sine * x + cosine * y


@written("eigvalsh", "numpy.linalg")
def eigvalsh(a: Array) -> Array:
    """Jacobi's cyclic method, on the lower triangle."""
    matrix = _floats(np.tril(_square(a)) + np.tril(a, -1).T)
    noise = np.finfo(matrix.dtype).eps * np.abs(matrix).max()
    for _ in range(_MOST_SWEEPS):
        settled = True
        for j in range(len(matrix)):
            for i in range(j):
                if abs(matrix[i, j]) > noise:
                    cosine, sine = _rotation(matrix[i, i], matrix[j, j], matrix[i, j])
                    _rotate(matrix, i, j, cosine, sine)
                    _rotate(matrix.T, i, j, cosine, sine)
                    matrix[i, j] = matrix[j, i] = 0
                    settled = False
        if settled:
            break
    return np.sort(np.diagonal(matrix))


def _orthogonalise(rows: Array) -> Array:
    """Hestenes's one-sided Jacobi method. Gives the rotation that it has applied."""
    turned = np.array(np.eye(len(rows), dtype=rows.dtype))
    for _ in range(_MOST_SWEEPS):
        settled = True
        for j in range(len(rows)):
            for i in range(j):
                first, second, between = rows[i] @ rows[i], rows[j] @ rows[j], rows[i] @ rows[j]
                if abs(between) > 4 * np.finfo(rows.dtype).eps * np.sqrt(first) * np.sqrt(second):
                    cosine, sine = _rotation(first, second, between)
                    _rotate(rows, i, j, cosine, sine)
                    _rotate(turned, i, j, cosine, sine)
                    settled = False
        if settled:
            break
    return turned


@written("lstsq", "numpy.linalg")
def lstsq(a: Array, b: Array, rcond: Number = None) -> Array:
    _require_values(a, b)
    rows = _floats(np.transpose(a))
    turned, (unknowns, equations) = _orthogonalise(rows), rows.shape
    singular, eps = np.linalg.norm(rows, axis=1), np.finfo(rows.dtype).eps
    least = eps * max(unknowns, equations) if rcond is None else eps if rcond < 0 else rcond
    used = np.asarray(singular > least * singular.max())
    x = (turned.T * np.where(used, 1 / singular**2, 0)) @ (rows @ b)
    residuals, rank = np.atleast_1d(((np.matmul(a, x) - b) ** 2).sum(axis=0)), used.sum()
    shown = len(residuals) if rank == unknowns < equations else 0
    return x, residuals[:shown], np.int32(rank), np.sort(singular)[::-1][:equations]
