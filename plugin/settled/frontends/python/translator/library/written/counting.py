"""Counting an array's values."""

from . import Array, Real, fixed, flat, is_fixed, kind, np, require, stored, whole, written
from .searching import place_among
from .sorting import before, sorted_copy, sorting_order


def _require_weights(a: Array, weights: Array) -> None:
    require(
        weights is None or np.shape(weights) == np.shape(a), "the weights do not match the values."
    )


@written("bincount")
def bincount(x: Array, /, weights: Array = None, minlength: int = 0) -> Array:
    x = np.asarray(x)
    require(
        x.ndim == 1 and (kind(x) != "f" or len(x) == 0),
        "np.bincount takes a 1-D array of integers.",
    )
    _require_weights(x, weights)
    if len(x) and x.min() < 0:
        raise ValueError("np.bincount of a negative number")
    needed = int(x.max()) + 1 if len(x) else 0
    if is_fixed(minlength) and minlength > 0:
        if needed > minlength:
            raise ValueError("`minlength` is np.bincount's length here, and a value is beyond it")
        length = minlength
    else:
        length = needed if needed > minlength else minlength
    counts = np.zeros(length, int if weights is None else float)
    for i, bin in enumerate(x):
        counts[int(bin)] += 1 if weights is None else weights[i]
    return counts


def _even_edges(values: Array, bins: int, ends: Array) -> Array:
    require(bins > 0, "a histogram needs a bin.")
    if ends is None:
        ends = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    low, high = ends
    if not (low <= high and np.isfinite(high - low)):
        raise ValueError("a histogram's range must be finite, and rise")
    margin = 0.5 if low == high else 0.0
    return np.linspace(low - margin, high + margin, bins + 1)


@written("histogram")
def histogram(
    a: Array, bins: Array = 10, range: Real = None, density: bool = False, weights: Array = None
) -> Array:
    _require_weights(a, weights)
    require(not isinstance(bins, str), "no rule chooses the bins here.")
    values = stored(flat(a))
    edges = np.array(
        bins if np.ndim(bins) else _even_edges(values, whole(bins, "histogram"), range)
    )
    if np.any(edges[1:] < edges[:-1]):
        raise ValueError("a histogram's edges must rise")
    shares = None if weights is None else stored(flat(weights))
    counts = np.zeros(len(edges) - 1, int if shares is None else shares.dtype)
    for i, x in enumerate(values):
        if edges[0] <= x <= edges[-1]:
            counts[place_among(edges[:-1], x, True) - 1] += 1 if shares is None else shares[i]
    if fixed(bool(density), "density"):
        return stored(counts / np.diff(edges) / counts.sum()), edges
    return counts, edges


@written("unique")
def unique(
    ar: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Array:
    values, count = sorted_copy(flat(ar)), 0
    starts = np.empty(len(values) + 1, int)
    for i in range(len(values)):
        if count == 0 or before(values[count - 1], values[i]):
            values[count], starts[count] = values[i], i
            count += 1
    starts[count] = len(values)
    found: Array = (values[:count],)
    if fixed(return_index, "return_index"):
        found = (*found, stored(sorting_order(flat(ar))[starts[:count]]))
    if fixed(return_inverse, "return_inverse"):
        found = (*found, np.searchsorted(found[0], ar))
    if fixed(return_counts, "return_counts"):
        found = (*found, np.diff(starts[: count + 1]))
    return found if len(found) > 1 else found[0]


@written("union1d")
def union1d(ar1: Array, ar2: Array) -> Array:
    return unique(np.concatenate((flat(ar1), flat(ar2))))


@written("intersect1d")
def intersect1d(ar1: Array, ar2: Array) -> Array:
    both = np.sort(np.concatenate((unique(ar1), unique(ar2))))
    return both[:-1][both[1:] == both[:-1]]


@written("setdiff1d")
def setdiff1d(ar1: Array, ar2: Array, assume_unique: bool = False) -> Array:
    values = stored(flat(ar1)) if fixed(bool(assume_unique), "assume_unique") else unique(ar1)
    return values[np.isin(values, ar2, invert=True)]
