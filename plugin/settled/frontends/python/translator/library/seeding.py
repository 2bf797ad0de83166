"""Making a generator, and seeding one."""

from ..meaning.builder import Builder
from ..meaning.sources import seeded
from ..meaning.values import Generator, Method, Value
from .registry import ENTRIES, handles

# These have handlers of their own, which take other arguments and draw the same numbers.
_ALIKE = {
    "RandomState": (
        "choice dirichlet hypergeometric multinomial multivariate_normal random "
        "standard_exponential standard_normal uniform"
    ),
    "Random": "random shuffle uniform",
}


def is_as_generators(method: Method) -> bool:
    """Whether a generator's method would mean the same, were it a Generator's."""
    kind = getattr(method.owner, "kind", "")
    own, usual = (ENTRIES.get(f"{home}.{method.name}") for home in (kind, "Generator"))
    return own is usual or method.name in _ALIKE.get(kind, "").split()


@handles("default_rng", "numpy.random")
def _default_rng(b: Builder, seed: Value = None) -> Generator:
    if isinstance(seed, Generator) and seed.kind == "Generator":
        return seed
    return seeded(b, "Generator", seed)


@handles("RandomState", "numpy.random")
def _random_state(b: Builder, seed: Value = None) -> Generator:
    return seeded(b, "RandomState", seed)


@handles("Random", "random")
def _random(b: Builder, x: Value = None) -> Generator:
    return seeded(b, "Random", x)


@handles("seed", "RandomState")
def _numpys_seed(b: Builder, rng: Generator, seed: Value = None) -> None:
    seeded(b, rng.kind, seed)


@handles("seed", "Random")
def _pythons_seed(b: Builder, rng: Generator, a: Value = None) -> None:
    seeded(b, rng.kind, a)
