"""Which argument of a function takes the sample's randomness, under either engine."""

import inspect
from collections.abc import Callable, Container
from typing import Any, Literal, NamedTuple

GeneratorKind = Literal["Generator", "RandomState", "Random"]

SEED_NAMES = ("seed", "random_state")


class Handover(NamedTuple):
    argument: str
    kind: Literal["generator", "seed"]


def handover_of(function: Callable[..., Any], given: Container[str]) -> Handover | None:
    """`given` has the arguments that the config or `prepare` gives a value."""
    parameters = inspect.signature(function).parameters
    if "rng" in parameters:
        return Handover("rng", "generator")
    for name in SEED_NAMES:
        if name in parameters and name not in given:
            return Handover(name, "seed")
    first = next(iter(parameters.values()), None)
    if first and first.name not in given and first.default is first.empty:
        return Handover(first.name, "generator")
    return None
