"""The covariances and correlations of samples."""

from . import Array, Whole, along, fixed, np, require, stored, undefined, written
from .lines import centre_of, is_constant, rounding_of

_NO_CORRELATION = (
    "a variable's data are constant, so it has no correlation. Give such samples a result of "
    "their own first"
)


def _variables(data: Array, in_rows: bool) -> Array:
    require(np.ndim(data) <= 2, "a covariance takes vectors or matrices.")
    rows = np.atleast_2d(np.asarray(data, float))
    return rows if fixed(in_rows, "rowvar") or np.ndim(data) == 1 else rows.T


def _rows(m: Array, y: Array, in_rows: bool) -> Array:
    rows = _variables(m, in_rows)
    return rows if y is None else np.concatenate((rows, _variables(y, in_rows)))


@written("cov")
def cov(
    m: Array, y: Array = None, rowvar: bool = True, bias: bool = False, ddof: Whole = None
) -> Array:
    rows = _rows(m, y, rowvar)
    centred = stored(rows - along(centre_of, rows, 1, True))
    lost = int(not bias) if ddof is None else ddof
    result = centred @ centred.T / max(rows.shape[1] - lost, 0)
    return result[0, 0] if fixed(len(rows), "the number of variables") == 1 else result


@written("corrcoef")
def corrcoef(x: Array, y: Array = None, rowvar: bool = True) -> Array:
    rows = _rows(x, y, rowvar)
    constant = along(lambda line: is_constant(line, rounding_of(line)), rows, 1)
    undefined(constant.any(), _NO_CORRELATION)
    matrix = cov(rows)
    if np.ndim(matrix) == 0:
        return np.where(constant[0], np.nan, matrix / matrix)
    deviations = stored(np.where(constant, np.nan, np.sqrt(np.diagonal(matrix))))
    return np.clip(matrix / deviations[:, None] / deviations, -1, 1)
