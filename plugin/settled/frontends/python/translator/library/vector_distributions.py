"""`rvs` of the distributions of scipy.stats that draw vectors."""

from ..meaning.builder import ONE, Builder
from ..meaning.sources import scipys_generator
from ..meaning.values import Library, Value
from .registry import handles


@handles("rvs", "scipy.stats.multivariate_normal")
def _multivariate_normal(
    b: Builder, mean: Value, cov: Value, size: Value = ONE, random_state: Value = None
) -> Value:
    rng = scipys_generator(b, random_state)
    drawn = b.call(Library("Generator.multivariate_normal"), rng, mean, cov, size)
    return b.call(Library("numpy.squeeze"), drawn)


@handles("rvs", "scipy.stats.dirichlet")
def _dirichlet(b: Builder, alpha: Value, size: Value = ONE, random_state: Value = None) -> Value:
    return b.call(Library("RandomState.dirichlet"), scipys_generator(b, random_state), alpha, size)


@handles("rvs", "scipy.stats.multinomial")
def _multinomial(
    b: Builder, n: Value, p: Value, size: Value = None, random_state: Value = None
) -> Value:
    return b.call(Library("Generator.multinomial"), scipys_generator(b, random_state), n, p, size)
