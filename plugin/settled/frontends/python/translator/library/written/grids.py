"""Grids, diagonals and triangles."""

import itertools

from . import Array, Number, Real, Whole, fixed, flat, kind, np, require, stored, written


def _grids(lines: Array, axes: Array, sparse: bool) -> Array:
    """Each line runs along its axis."""
    lengths = tuple(len(lines[axis]) for axis in axes)

    def grid(line: Array, axis: int) -> Array:
        thin = np.array(line).reshape((1,) * axis + (len(line),) + (1,) * (len(lines) - axis - 1))
        return thin if fixed(sparse, "sparse") else np.array(np.broadcast_to(thin, lengths))

    return tuple(grid(line, axis) for line, axis in zip(lines, axes, strict=True))


@written("meshgrid")
def meshgrid(*xi: Array, sparse: bool = False, indexing: str = "xy") -> Array:
    require(indexing in ("xy", "ij"), "`indexing` must be 'xy' or 'ij'.")
    axes = tuple(range(len(xi)))
    if indexing == "xy" and len(xi) > 1:
        axes = (1, 0, *axes[2:])
    return _grids(tuple(flat(x) for x in xi), axes, sparse)


@written("indices")
def indices(dimensions: Array, dtype: Array = int, sparse: bool = False) -> Array:
    lines = tuple(np.arange(length, dtype=dtype) for length in dimensions)
    grids = _grids(lines, tuple(range(len(lines))), sparse)
    return grids if sparse else np.array(grids)


@written("ix_")
def ix_(*args: Array) -> Array:
    lines = tuple(np.flatnonzero(x) if kind(x) == "b" else flat(x) for x in args)
    return _grids(lines, tuple(range(len(lines))), True)


@written("ndindex")
def ndindex(*shape: Array) -> Array:
    lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
    for length in lengths:
        require(length >= 0, "a length cannot be negative.")
    return itertools.product(*tuple(range(length) for length in lengths))


@written("ndenumerate")
def ndenumerate(arr: Array) -> Array:
    array = stored(np.asarray(arr))
    return ((index, array[index]) for index in ndindex(array.shape))


@written("logspace")
def logspace(
    start: Number, stop: Number, num: int = 50, endpoint: bool = True, base: Number = 10.0
) -> Array:
    return base ** np.linspace(start, stop, num, endpoint)


@written("geomspace")
def geomspace(start: Real, stop: Real, num: int = 50, endpoint: bool = True) -> Array:
    require(np.sign(start) * np.sign(stop) > 0, "the ends must have one sign.")
    points = stored(
        np.sign(start) * logspace(np.log10(abs(start)), np.log10(abs(stop)), num, endpoint)
    )
    if endpoint:
        points[-1:] = stop
    points[:1] = start
    return points


@written("diag")
def diag(v: Array, k: int = 0) -> Array:
    if np.ndim(v) != 1:
        return np.diagonal(v, k)
    line = np.asarray(v)
    matrix = np.zeros((len(line) + abs(k), len(line) + abs(k)), line.dtype)
    np.diagonal(matrix, k)[:] = line
    return matrix


@written("fill_diagonal")
def fill_diagonal(a: Array, val: Array) -> None:
    np.diagonal(a)[:] = val


def _offsets(rows: int, columns: int) -> Array:
    """The number of each item's diagonal."""
    return np.arange(columns) - np.arange(rows)[:, None]


def _matrices(m: Array) -> Array:
    require(np.ndim(m) >= 2, "a triangle is taken from a matrix.")
    return np.asarray(m)


@written("triu")
def triu(m: Array, k: int = 0) -> Array:
    m = _matrices(m)
    return np.where(_offsets(*m.shape[-2:]) >= k, m, m.dtype(0))


@written("tril")
def tril(m: Array, k: int = 0) -> Array:
    m = _matrices(m)
    return np.where(_offsets(*m.shape[-2:]) <= k, m, m.dtype(0))


def _triangular(n: int) -> int:
    return max(n, 0) * (max(n, 0) + 1) // 2


def _upper_count(rows: int, columns: int, k: int) -> int:
    """In closed form, so that it is a constant if they are."""
    reach = columns - k
    wide = _triangular(reach) - _triangular(reach - rows)
    return wide - _triangular(-k) + _triangular(-k - rows)


def _places(inside: Array, count: int) -> Array:
    rows, columns = np.nonzero(inside)
    places = np.empty((2, count), int)
    places[0], places[1] = rows, columns
    return places[0], places[1]


@written("triu_indices")
def triu_indices(n: int, k: int = 0, m: Whole = None) -> Array:
    m = n if m is None else m
    return _places(_offsets(n, m) >= k, _upper_count(n, m, k))


@written("tril_indices")
def tril_indices(n: int, k: int = 0, m: Whole = None) -> Array:
    m = n if m is None else m
    return _places(_offsets(n, m) <= k, n * m - _upper_count(n, m, k + 1))
