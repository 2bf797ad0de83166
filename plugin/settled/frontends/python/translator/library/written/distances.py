"""scipy.spatial.distance."""

import math

from . import Array, Double, Number, np, require, stored, written

_HOME = "scipy.spatial.distance"


def _distance(u: Array, v: Array, metric: str) -> Number:
    require(
        metric in ("euclidean", "sqeuclidean", "cityblock", "chebyshev"),
        "this `metric` is not supported.",
    )
    total = 0.0
    for x, y in zip(u, v, strict=False):
        gap = abs(x * 1.0 - y)
        if metric == "chebyshev":
            if gap != gap:
                raise ValueError("the metric 'chebyshev' takes no NaN here")
            total = max(total, gap)
        else:
            total += gap if metric == "cityblock" else gap * gap
    return np.sqrt(total) if metric == "euclidean" else total


def _points(given: Array) -> Array:
    require(np.ndim(given) == 2, "the points must be the rows of a matrix.")
    return stored(np.asarray(given))


@written("euclidean", _HOME)
def euclidean(u: Array, v: Array) -> Number:
    gaps = np.subtract(u, v)
    require(np.ndim(gaps) == 1, "a point must be a vector.")
    if not np.all(np.isfinite(gaps)):
        raise ValueError("a point must be finite")
    return np.linalg.norm(gaps)


@written("cdist", _HOME)
def cdist(XA: Double, XB: Double, metric: str = "euclidean") -> Array:
    left, right = _points(XA), _points(XB)
    require(left.shape[1] == right.shape[1], "the points differ in length.")
    result = np.empty((len(left), len(right)))
    for i in range(len(left)):
        for j in range(len(right)):
            result[i, j] = _distance(left[i], right[j], metric)
    return result


@written("pdist", _HOME)
def pdist(X: Double, metric: str = "euclidean") -> Array:
    points = _points(X)
    result, filled = np.empty(len(points) * (len(points) - 1) // 2), 0
    for i in range(len(points)):
        for j in range(i + 1, len(points)):
            result[filled] = _distance(points[i], points[j], metric)
            filled += 1
    return result


@written("squareform", _HOME)
def squareform(X: Array) -> Array:
    given = stored(np.asarray(X))
    require(given.ndim in (1, 2), "squareform takes a vector or a matrix.")
    if given.ndim == 2:
        require(len(given) == given.shape[1], "the matrix must be square.")
        if np.any(given != given.T) or np.any(np.diagonal(given)):
            raise ValueError("distances must be symmetric, with zeros on the diagonal")
        return stored(given[np.triu_indices(len(given), 1)])
    n = int(math.sqrt(2 * len(given))) + 1
    require(n * (n - 1) == 2 * len(given), "no number of points has so many pairs.")
    matrix, filled = np.zeros((n, n), given.dtype), 0
    for i in range(n):
        for j in range(i + 1, n):
            matrix[i, j] = matrix[j, i] = given[filled]
            filled += 1
    return matrix
