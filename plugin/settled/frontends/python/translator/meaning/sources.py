"""The sources of randomness that a function is not given, and the sample's seed."""

from settled.calls.kinds import MODULES

from ..places import Refusal
from .builder import Builder
from .values import Generator, Library, Method, Value


def library_value(name: str) -> Library | Method:
    home, _, last = name.rpartition(".")
    if home in MODULES and last.islower() and last != "default_rng":
        return Method(Generator(MODULES[home]), last)
    return Library(name)


def scipys_generator(b: Builder, random_state: Value) -> Generator:
    """What `rvs` draws from. A replay gives SciPy a Generator too, whatever it is passed."""
    if random_state is None or isinstance(random_state, Generator):
        return Generator()
    raise Refusal("this draws from another stream than the sample's. Give `random_state=rng`.")
