"""Draws that are made of simpler ones. Each public function is a method of `rng`."""

from . import Double, Number, Rng, corrected, np


def _not_negative(x: Number) -> Number:
    if not x >= 0:
        raise ValueError("this parameter of the draw cannot be negative")
    return x


def _positive(x: Number) -> Number:
    if not x > 0:
        raise ValueError("this parameter of the draw must be positive")
    return x


def laplace(rng: Rng, loc: Double = 0.0, scale: Double = 1.0) -> Number:
    size = rng.exponential(scale)
    return loc + size if rng.random() < 0.5 else loc - size


def logistic(rng: Rng, loc: Double = 0.0, scale: Double = 1.0) -> Number:
    u = rng.random()
    return loc + _not_negative(scale) * np.log(u / (1 - u))


def gumbel(rng: Rng, loc: Double = 0.0, scale: Double = 1.0) -> Number:
    return loc - _not_negative(scale) * np.log(-np.log(rng.random()))


def rayleigh(rng: Rng, scale: Double = 1.0) -> Number:
    return _not_negative(scale) * np.sqrt(2 * rng.standard_exponential())


def pareto(rng: Rng, a: Double) -> Number:
    return np.expm1(rng.standard_exponential() / _positive(a))


def power(rng: Rng, a: Double) -> Number:
    return np.exp(-rng.standard_exponential() / _positive(a))


def f(rng: Rng, dfnum: Double, dfden: Double) -> Number:
    return (rng.chisquare(dfnum) / dfnum) / (rng.chisquare(dfden) / dfden)


def noncentral_chisquare(rng: Rng, df: Double, nonc: Double) -> Number:
    return rng.chisquare(_positive(df) + 2 * rng.poisson(_not_negative(nonc) / 2))


def noncentral_f(rng: Rng, dfnum: Double, dfden: Double, nonc: Double) -> Number:
    return (noncentral_chisquare(rng, dfnum, nonc) / dfnum) / (rng.chisquare(dfden) / dfden)


def standard_cauchy(rng: Rng) -> Number:
    return rng.standard_t(1.0)


def triangular(rng: Rng, left: Double, mode: Double, right: Double) -> Number:
    if not (left <= mode <= right and left < right):
        raise ValueError("a triangular draw needs left <= mode <= right, and left < right")
    u, base = rng.random(), right - left
    if u * base <= mode - left:
        return left + np.sqrt(u * base * (mode - left))
    return right - np.sqrt((1 - u) * base * (right - mode))


def negative_binomial(rng: Rng, n: Double, p: Double) -> Number:
    if not (n > 0 and 0 < p <= 1):
        raise ValueError("a negative binomial draw needs n > 0 and 0 < p <= 1")
    return rng.poisson(rng.gamma(n, (1 - p) / p))


def logseries(rng: Rng, p: Double) -> Number:
    """Kemp's mixture of geometric laws (1981)."""
    if not 0 <= p < 1:
        raise ValueError("a logarithmic series draw needs 0 <= p < 1")
    return rng.geometric(np.exp(rng.random() * np.log1p(-p)))


def wald(rng: Rng, mean: Double, scale: Double) -> Number:
    """By Michael, Schucany and Haas (1976), with the root in a form that does not cancel."""
    half = _positive(mean) * rng.standard_normal() ** 2 / (2 * _positive(scale))
    ratio = 1 + half + np.sqrt(half) * np.sqrt(2 + half)
    return mean / ratio if rng.random() * (1 + ratio) <= ratio else mean * ratio


def vonmises(rng: Rng, mu: Double, kappa: Double) -> Number:
    """Best and Fisher's rejection from a wrapped Cauchy law (1979), in the half-angle's tangent."""
    kappa = min(_not_negative(kappa), np.finfo(float).max / 8)  # so that no sum overflows
    # With this width, the ratio of the densities is proportional to c * exp(-c).
    squared_width = 1 / (2 * kappa + np.hypot(1, 2 * kappa))
    while True:
        tangent = np.sqrt(squared_width) * np.tan(np.pi * (rng.random() - 0.5))
        c = (1 + squared_width) / 2 + 2 * kappa * tangent**2 / (1 + tangent**2)
        if rng.random() <= c * np.exp(1 - c):
            return (mu + 2 * np.arctan(tangent) + np.pi) % (2 * np.pi) - np.pi


def zipf(rng: Rng, a: Double) -> Number:
    """Devroye's rejection from a Pareto law (1986)."""
    if not a > 1:
        raise ValueError("a Zipf draw needs a > 1")
    corrected("zipf", a < 2)  # no exponential draw is long enough to reach 2**63 otherwise
    while True:
        x = min(np.floor(np.exp(rng.standard_exponential() / (a - 1))), 2.0**63)
        height = -x * np.expm1((1 - a) * np.log1p(1 / x))
        if rng.random() * height <= -np.expm1((1 - a) * np.log(2)):
            if x == 2.0**63:
                raise OverflowError(
                    "zipf(a) drew more than an int64 holds. For so heavy a tail, draw a float: "
                    "np.floor(1 + rng.pareto(a - 1)) falls off by the same power"
                )
            return int(x)


def hypergeometric(rng: Rng, ngood: Number, nbad: Number, nsample: Number) -> Number:
    """Empties the urn ball by ball. The law is symmetric, so the smallest of its margins serves."""
    good, taken, total = int(ngood), int(nsample), int(ngood) + int(nbad)
    if not (0 <= good <= total and 0 <= taken <= total):
        raise ValueError("a hypergeometric draw needs counts with nsample <= ngood + nbad")
    if max(good, total - good) >= 10**9:
        raise ValueError("as in NumPy, ngood and nbad must be less than 10**9")
    few_good, few_taken = min(good, total - good), min(taken, total - taken)
    found = 0
    for i in range(min(few_good, few_taken)):
        found += int(rng.integers(total - i) < max(few_good, few_taken) - found)
    found = found if few_good == good else few_taken - found
    return found if few_taken == taken else good - found
