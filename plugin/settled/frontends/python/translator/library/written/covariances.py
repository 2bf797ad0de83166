"""A factor F of a covariance matrix, such that F @ F.T is the matrix."""

from . import Array, Number, np

_ROUNDING = 1e-6  # of an item, as a share of the greatest that it could be
_SHARE = 1e-3  # of the greatest variance, which no item's error may exceed
_NOISE = 1e-14  # what is left of a difference of equal matrices of ordinary numbers


def factor_of(matrix: Array, tolerance: Number) -> Array:
    """As in NumPy, each item may also be out by `tolerance`."""
    cov, factor = matrix * 1.0, np.zeros(np.shape(matrix))
    if not _in_order(cov, factor):
        _with_pivots(cov, factor)
        _check(cov, factor, tolerance)
    return factor


def _rest(cov: Array, factor: Array, i: int, j: int, columns: int) -> Number:
    explained = 0.0
    for k in range(columns):
        explained += factor[i, k] * factor[j, k]
    return cov[i, j] - explained


def _scale(cov: Array, i: int, j: int) -> Number:
    return np.sqrt(abs(cov[i, i])) * np.sqrt(abs(cov[j, j]))


def _in_order(cov: Array, factor: Array) -> bool:
    """Cholesky's method. Gives whether it worked: a pivot near zero magnifies the rounding."""
    for i in range(len(factor)):
        for j in range(i + 1):
            rest, noise = _rest(cov, factor, i, j, j), _ROUNDING * _scale(cov, i, j)
            if not abs(cov[i, j] - cov[j, i]) <= noise:
                return False
            if i > j and factor[j, j] > 0:
                factor[i, j] = rest / factor[j, j]
            elif i == j and rest > 0:
                factor[i, j] = np.sqrt(rest)
            elif not abs(rest) <= noise:
                return False
    return True


def _epsilon(cov: Array) -> Number:
    return len(cov) * np.finfo(cov.dtype).eps


def _with_pivots(cov: Array, factor: Array) -> None:
    """Takes the greatest variance that is left, until only rounding is (Higham, 1990)."""
    factor[:], left = 0, np.array(np.diagonal(cov))
    for k in range(len(factor)):
        pivot, variance = 0, 0.0
        for i in range(len(factor)):
            if left[i] > max(variance, _epsilon(cov) * abs(cov[i, i])):
                pivot, variance = i, left[i]
        if variance == 0:
            return
        for i in range(len(factor)):
            # No variable explains more of another's variance than there is.
            most = np.sqrt(max(left[i], 0) + _epsilon(cov) * abs(cov[i, i]))
            share = _rest(cov, factor, i, pivot, k) / np.sqrt(variance)
            factor[i, k] = min(max(share, -most), most)
            left[i] -= factor[i, k] ** 2


def _check(cov: Array, factor: Array, tolerance: Number) -> None:
    # NumPy's tolerance alone would pass any matrix of small numbers, and so draw from another law.
    allowed = min(len(cov) * tolerance, _SHARE * np.abs(np.diagonal(cov)).max() + _NOISE)
    for i in range(len(factor)):
        for j in range(i + 1):
            noise = max(_ROUNDING, 8 * _epsilon(cov)) * _scale(cov, i, j) + allowed
            if not (np.isfinite(noise) and abs(cov[i, j] - cov[j, i]) <= noise):
                raise ValueError("the covariance is not symmetric, or not finite")
            if not abs(_rest(cov, factor, i, j, len(factor))) <= noise:
                raise ValueError("the covariance is not positive semidefinite")
