"""Differences, integrals, interpolation, convolution and polynomials."""

from . import Array, Double, Number, Real, fixed, kind, mapped, np, require, stored, written
from .searching import place_among


def _edge(given: Array, lines: Array, axis: int) -> Array:
    if np.ndim(given) == 0:
        return np.full((*lines.shape[:-1], 1), given)
    return np.moveaxis(given, axis, -1)


def _differences(lines: Array, order: int) -> Array:
    if order == 0:
        return lines
    later, earlier = lines[..., 1:], lines[..., :-1]
    return _differences(
        stored(later != earlier if kind(lines) == "b" else later - earlier), order - 1
    )


@written("diff")
def diff(
    a: Array, n: int = 1, axis: int = -1, prepend: Array = None, append: Array = None
) -> Array:
    require(fixed(n, "n") > 0, "the order of a difference must be positive here.")
    lines = np.moveaxis(a, axis, -1)
    if prepend is not None:
        lines = np.concatenate((_edge(prepend, lines, axis), lines), -1)
    if append is not None:
        lines = np.concatenate((lines, _edge(append, lines, axis)), -1)
    return np.moveaxis(_differences(lines, n), -1, axis)


@written("gradient")
def gradient(f: Array, spacing: Real = 1.0, /) -> Array:
    require(
        np.ndim(f) == 1 and np.ndim(spacing) == 0,
        "np.gradient takes a 1-D array and one spacing here.",
    )
    y = stored(np.multiply(f, 1.0))
    slopes = np.empty_like(y)
    slopes[1:-1] = (y[2:] - y[:-2]) / (2 * spacing)
    slopes[0], slopes[-1] = (y[1] - y[0]) / spacing, (y[-1] - y[-2]) / spacing
    return slopes


@written("trapezoid")
def trapezoid(y: Array, x: Array = None, dx: Number = 1.0, axis: int = -1) -> Number:
    lines = np.moveaxis(y, axis, -1)
    widths = dx if x is None else diff(x if np.ndim(x) == 1 else np.moveaxis(x, axis, -1))
    return (widths * (lines[..., 1:] + lines[..., :-1]) / 2).sum(axis=-1)


@written("interp")
def interp(x: Double, xp: Double, fp: Array, left: Number = None, right: Number = None) -> Number:
    def at(x: Number) -> float:
        above = place_among(xp, x, True)
        if x != x:
            return float(x)
        if above == 0:
            return float(fp[0] if left is None else left)
        if x == xp[above - 1]:
            return float(fp[above - 1])
        if above == len(xp):
            return float(fp[-1] if right is None else right)
        slope = (float(fp[above]) - float(fp[above - 1])) / (xp[above] - xp[above - 1])
        return float(slope * (x - xp[above - 1]) + fp[above - 1])

    require(np.ndim(xp) == 1 and np.shape(xp) == np.shape(fp), "`xp` and `fp` do not match.")
    return mapped(at, x)


@written("convolve")
def convolve(a: Array, v: Array, mode: str = "full") -> Array:
    a, v = np.atleast_1d(a), np.atleast_1d(v)
    require(a.ndim == 1 and v.ndim == 1, "np.convolve takes 1-D arrays.")
    require(mode in ("full", "same", "valid"), "`mode` must be 'full', 'same' or 'valid'.")
    short, long = min(len(a), len(v)), max(len(a), len(v))
    if short == 0:
        raise ValueError("an empty array cannot be convolved")
    first = 0 if mode == "full" else (short - 1) // 2 if mode == "same" else short - 1
    length = len(a) + len(v) - 1 if mode == "full" else long if mode == "same" else long - short + 1
    result = np.zeros(length, (a[0] * v[0]).dtype)
    for k in range(first, first + length):
        for i in range(max(0, k - len(v) + 1), min(k + 1, len(a))):
            result[k - first] = np.add(result[k - first], a[i] * v[k - i])
    return result


@written("correlate")
def correlate(a: Array, v: Array, mode: str = "valid") -> Array:
    if mode == "same" and len(a) < len(v):  # NumPy then centres an even length the other way
        return np.flip(convolve(v, np.flip(a), mode)).copy()
    return convolve(a, np.flip(v), mode)


@written("polyval")
def polyval(p: Array, x: Number) -> Number:
    x, p = np.asarray(x), np.asarray(p)
    one = np.ones(1, p.dtype)[0]  # so that the result has its last type from the start
    result = stored((x * 0 if np.ndim(x) == 0 else np.zeros_like(x)) * one)
    for coefficient in p:
        result = stored(result * x + coefficient)
    return result


@written("polyfit")
def polyfit(x: Array, y: Array, deg: int) -> Array:
    require(np.ndim(x) == 1, "np.polyfit takes a 1-D `x`.")
    powers = stored(np.asarray(x, float)[:, None] ** np.arange(deg, -1, -1))
    scales = np.linalg.norm(powers, axis=0)
    return (np.linalg.lstsq(stored(powers / scales), np.asarray(y))[0].T / scales).T
