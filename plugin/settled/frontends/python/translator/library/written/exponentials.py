"""Sums of exponentials that do not overflow, and entropies."""

from . import Array, Number, Real, along, mapped, np, stored, written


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


def _shares(weights: Array, axis: Number) -> Array:
    if np.any(weights < 0):
        raise ValueError("an entropy takes no negative weight here")
    return stored(weights / np.sum(weights, axis, keepdims=True))


def _surprise(p: Number, q: Number) -> Number:
    if p != p or q != q:
        return np.nan
    return 0.0 if p == 0 else np.inf if q == 0 else p * np.log(p / q)


@written("entropy", "scipy.stats")
def entropy(pk: Real, qk: Real = None, base: Number = None, axis: Number = 0) -> Array:
    if base is not None and base <= 0:
        raise ValueError("`base` must be positive")
    if qk is None:
        nats = 0 - np.sum(mapped(_surprise, _shares(np.asarray(pk), axis), 1.0), axis)
    else:
        shape = np.shape(np.add(pk, qk))
        p, q = (_shares(np.broadcast_to(each, shape), axis) for each in (pk, qk))
        nats = np.sum(mapped(_surprise, p, q), axis)
    return nats if base is None else nats / float(np.log(base))
