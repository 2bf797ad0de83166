"""The sources of randomness that a function is not given, and the sample's seed."""

from settled.calls.signature.kinds import CLASSES, MODULES, GeneratorKind

from ..places import Refusal
from .builder import Builder
from .values import Generator, Library, Method, Namespace, Seed, Value, described

# Its value has the kinds that no path to here has given the seed. Each kind makes other numbers
# of one seed, so each can have it once.
_UNSEEDED = (-2, "the seed")


def library_value(name: str) -> Library | Method:
    home, _, last = name.rpartition(".")
    if home in MODULES and last.islower() and last != "default_rng":
        return Method(Generator(MODULES[home]), last)
    return Library(name)


def samples_seed(b: Builder) -> Seed:
    b.variables[_UNSEEDED] = frozenset(CLASSES)
    return Seed()


def note_handed_kind(b: Builder) -> None:
    """Here the meaning depends on it. Earlier releases gave every model a Generator."""
    if b.handed not in (None, Generator()):
        kind = b.handed.kind if isinstance(b.handed, Generator) else "seed"
        b.corrections.add(f"an argument that takes a {kind}")


def seeded(b: Builder, kind: GeneratorKind, seed: Value) -> Generator:
    """The sample's stream can stand for a generator only if nothing else has the same numbers."""
    if isinstance(seed, Seed):
        unseeded = b.variables.get(_UNSEEDED, frozenset())
        assert isinstance(unseeded, frozenset)
        if kind not in unseeded:
            raise Refusal("the seed may have been used already, and would give the same numbers.")
        b.variables[_UNSEEDED] = unseeded - {kind}
    elif seed is not None:
        raise Refusal(
            f"a compiled generator takes no seed but the sample's, and this is {described(seed)}."
        )
    return Generator(kind)


def scipys_generator(b: Builder, random_state: Value) -> Generator:
    """What `rvs` draws from. A replay gives SciPy a Generator too, whatever it is passed."""
    is_module = isinstance(random_state, Namespace) and random_state.draws_as == "RandomState"
    if not (is_module or random_state in (Generator(), Generator("RandomState"))):
        seeded(b, "RandomState", random_state)
    return Generator()
