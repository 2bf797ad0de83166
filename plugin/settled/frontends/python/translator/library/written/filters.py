"""Convolutions of matrices, from scipy.signal and scipy.ndimage."""

from . import Array, Number, kind, np, require, stored, written

# The modes of np.pad.
_BOUNDARIES = {"fill": "constant", "wrap": "wrap", "symm": "symmetric"}
_MODES = {
    "constant": "constant",
    "wrap": "wrap",
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
}


def _matrix(given: Array) -> Array:
    require(np.ndim(given) == 2, "this convolution takes matrices here.")
    require(np.size(given) > 0, "a convolution takes no empty matrix here.")
    return stored(np.asarray(given))


def _convolved(padded: Array, weights: Array, skips_zeros: bool) -> Array:
    """Where the weights lie wholly inside."""
    (high, wide), (rows, columns) = weights.shape, padded.shape
    result = np.zeros((rows - high + 1, columns - wide + 1), padded.dtype)
    for a in range(high):  # in ndimage's order, which matters where a sum is cut to an integer
        for b in range(wide):
            weight = weights[high - 1 - a, wide - 1 - b]
            if not skips_zeros or abs(weight) > np.finfo(np.float64).eps:
                for i in range(len(result)):
                    for j in range(result.shape[1]):
                        result[i, j] += weight * padded[i + a, j + b]
    return result


@written("convolve2d", "scipy.signal")
def convolve2d(
    in1: Array, in2: Array, mode: str = "full", boundary: str = "fill", fillvalue: Number = 0
) -> Array:
    require(mode in ("full", "same", "valid"), "`mode` must be 'full', 'same' or 'valid'.")
    require(boundary in _BOUNDARIES, "`boundary` must be 'fill', 'wrap' or 'symm'.")
    require(kind(in1) != "b" or kind(in2) != "b", "one of the matrices must hold numbers.")
    grid, weights = _matrix(in1), _matrix(in2)
    grid = grid.astype((grid.dtype(0) * weights.dtype(0)).dtype)
    high, wide = weights.shape
    if mode == "valid":
        require(high <= len(grid) and wide <= grid.shape[1], "`in2` must fit inside `in1` here.")
        return _convolved(grid, weights, False)
    if mode == "full":
        widths = (high - 1, high - 1), (wide - 1, wide - 1)
    else:
        widths = (high // 2, (high - 1) // 2), (wide // 2, (wide - 1) // 2)
    padded = np.pad(grid, widths, _BOUNDARIES[boundary], constant_values=fillvalue)
    return _convolved(stored(padded), weights, False)


@written("convolve", "scipy.ndimage")
def convolve(input: Array, weights: Array, *, mode: str = "reflect", cval: Number = 0.0) -> Array:
    """As in SciPy, the sums are of floats, and are then cut to the input's type."""
    require(mode in _MODES, "this `mode` is not supported.")
    require(kind(input) != "b", "the input must hold numbers, as the result has its type.")
    grid, weights = _matrix(input), _matrix(weights)
    high, wide = weights.shape
    widths = ((high - 1) // 2, high // 2), ((wide - 1) // 2, wide // 2)
    padded = np.pad(grid.astype(np.float64), widths, _MODES[mode], constant_values=cval)
    return _convolved(stored(padded), weights, True).astype(grid.dtype)
