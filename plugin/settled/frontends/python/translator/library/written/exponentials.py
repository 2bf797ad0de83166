"""Sums of exponentials that do not overflow."""

from . import Array, Number, Real, along, np, stored, written


def _log_sum_exp(line: Array) -> Number:
    greatest = np.max(line) * 1.0
    return greatest + np.log(np.exp(line - greatest).sum()) if np.isfinite(greatest) else greatest


@written("logsumexp", "scipy.special")
def logsumexp(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(_log_sum_exp, a, axis, keepdims)


@written("softmax", "scipy.special")
def softmax(x: Real, axis: Number = None) -> Array:
    weights = stored(np.exp(np.subtract(x, np.max(x, axis, keepdims=True))))
    return weights / weights.sum(axis, keepdims=True)
