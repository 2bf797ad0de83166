"""Which argument of a function takes the sample's randomness, and as what, under either engine."""

import re
from collections.abc import Container
from typing import Literal, NamedTuple, TypeVar

from settled.calls.signature.kinds import ATTRIBUTES, CLASSES, GeneratorKind, kind_of, kinds_named
from settled.calls.signature.offers import Offer, offers_of
from settled.calls.signature.uses import RANDOM_NAMES, NumberUses, Uses
from settled.errors import SettledError

T = TypeVar("T")

_TRIAL = r"(trial|run|rep|replicate|replication|sim|simulation|iter|iteration)"
_SURELY_A_NUMBER = re.compile(rf"{_TRIAL}_?(id|idx|index)")
_MAYBE_A_NUMBER = re.compile(rf"_|i|idx|{_TRIAL}(_?(no|num|number))?")


class Handover(NamedTuple):
    argument: str
    kind: GeneratorKind | Literal["seed"]
    is_first: bool  # it goes by place, before all others; a decorator may not know its name

    def placed(self, value: T, arguments: dict[str, T]) -> tuple[list[T], dict[str, T]]:
        """What goes first, and the other arguments by their names."""
        return ([value], arguments) if self.is_first else ([], arguments | {self.argument: value})


def can_do_without(function: object, handover: Handover | None) -> bool:
    """`seed=None` is best left so, since two generators would repeat each other with a number."""
    optional = {
        each.parameter.name for each in offers_of(function) if each.parameter.default is None
    }
    return bool(handover and handover.kind == "seed" and handover.argument in optional)


def _generator_kind(offer: Offer, uses: Uses) -> GeneratorKind:
    """The methods that are called decide, and then annotations, defaults and fallbacks."""
    lacking = {kind: len(uses.attributes - ATTRIBUTES[kind]) for kind in CLASSES}
    lacking["Random"] += uses.in_numpys_way
    able = [kind for kind in CLASSES if lacking[kind] == min(lacking.values())]
    if declared := [kind for kind in uses.kinds if kind in able]:
        return declared[0]
    if able == ["RandomState", "Random"] and "randint" in uses.attributes:
        name, code = offer.parameter.name, offer.function.__code__
        raise SettledError(
            f"{code.co_filename}:{code.co_firstlineno}: `{name}.randint(a, b)` can give b in "
            "Python's `random`, and cannot in NumPy's. Say which is meant: annotate the argument "
            f"as `{name}: random.Random` or as `{name}: np.random.RandomState`."
        )
    return able[0]


def _is_declared_generator(offer: Offer) -> bool:
    annotation, default = offer.parameter.annotation, offer.parameter.default
    takes_a_number = re.search(r"\bint\b", str(annotation))
    return bool(kind_of(default) or (kinds_named(annotation) and not takes_a_number))


def _is_generator(offer: Offer, uses: Uses) -> bool:
    """Of a first argument with no telling name. One that nothing needs as data may as well be."""
    parameter = offer.parameter
    if _is_declared_generator(offer) or parameter.kind == parameter.VAR_POSITIONAL:
        return True
    if parameter.default is not parameter.empty:
        return parameter.default is None and (uses.draws or bool(uses.kinds))
    is_typed = re.search(r"\b(int|float|bool|str|list|ndarray)\b", str(parameter.annotation))
    return uses.draws or not (uses.is_data or uses.seeds or is_typed)


def _by_name(offer: Offer, is_first: bool) -> Handover:
    parameter, uses = offer.parameter, Uses(offer)
    name, is_bare = parameter.name, parameter.default is parameter.annotation is parameter.empty
    # With a number, every call of `rvs` would begin the same stream again.
    is_scipys = is_first and is_bare and uses.receivers == {"rvs"} and not uses.is_data
    is_generator = _is_declared_generator(offer) or (
        (name == "rng" or uses.draws or is_scipys) and not uses.seeds
    )
    return Handover(name, _generator_kind(offer, uses) if is_generator else "seed", is_first)


def _by_use(offer: Offer, is_first: bool) -> Handover | None:
    """Of an argument that lacks a value. A parameter that was forgotten has other uses."""
    name, uses = offer.parameter.name, Uses(offer)
    if _is_declared_generator(offer) or (uses.draws and not uses.is_data):
        return Handover(name, _generator_kind(offer, uses), is_first)
    uses = NumberUses(offer)
    is_idle = not uses.is_data and (uses.seeds or _MAYBE_A_NUMBER.fullmatch(name))
    return Handover(name, "seed", is_first) if is_idle or _SURELY_A_NUMBER.fullmatch(name) else None


def _is_needed(offer: Offer) -> bool:
    parameter = offer.parameter
    return parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL


def handover_of(function: object, given: Container[str]) -> Handover | None:
    """`given` has the arguments that the config or `prepare` gives a value."""
    offers = offers_of(function)
    named = {each.parameter.name: each for each in offers}
    if "rng" in given and "rng" in named and Uses(named["rng"]).draws:
        raise SettledError(
            "`rng` is the sample's random generator, which settled gives the function. Leave it "
            "out of the config; `seeds` chooses other random numbers."
        )
    first = offers[0] if offers and offers[0].has_place else None
    usual = [named[name] for name in RANDOM_NAMES if name in named and name not in given]
    if first and (name := first.parameter.name) not in RANDOM_NAMES and name not in given:
        uses = Uses(first)
        # Beside an argument with a usual name, it takes more than the lack of other uses.
        is_plain = not usual or uses.draws or _is_declared_generator(first)
        if is_plain and _is_generator(first, uses):
            return Handover(name, _generator_kind(first, uses), is_first=True)
    lacking = [each for name, each in named.items() if name not in given and _is_needed(each)]
    for offer in () if any(map(_is_needed, usual)) else lacking:
        if handover := _by_use(offer, offer is first):
            return handover
    return _by_name(usual[0], usual[0] is first) if usual else None
