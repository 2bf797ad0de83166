"""The three classes of generator, whose methods of one name can differ in meaning."""

import random
import re
from types import BuiltinMethodType, MethodType
from typing import Literal

import numpy as np

GeneratorKind = Literal["Generator", "RandomState", "Random"]

CLASSES: dict[GeneratorKind, type] = {
    "Generator": np.random.Generator,
    "RandomState": np.random.RandomState,
    "Random": random.Random,
}
# The functions of these modules are the methods of one hidden object.
MODULES: dict[str, GeneratorKind] = {"numpy.random": "RandomState", "random": "Random"}

_EXTRAS = {"index", "emit", "tally", "parallel", "brownian", "log_gamma"}  # settled's own
ATTRIBUTES = {kind: {name for name in dir(cls) if name[0] != "_"} for kind, cls in CLASSES.items()}
ATTRIBUTES["Generator"] |= _EXTRAS


def kind_of(value: object) -> GeneratorKind | None:
    """Of a generator, or of a module that serves as one."""
    if value is np.random or value is random:
        return MODULES[value.__name__]
    return next((kind for kind, cls in CLASSES.items() if issubclass(type(value), cls)), None)


def exact_kind(value: object) -> GeneratorKind | None:
    """A subclass, such as random.SystemRandom, may draw in its own way."""
    return next((kind for kind, cls in CLASSES.items() if type(value) is cls), None)


def drawing_method(value: object) -> tuple[GeneratorKind, str] | None:
    """Of a generator's bound method, the kind and the name."""
    if isinstance(value, MethodType | BuiltinMethodType) and (kind := exact_kind(value.__self__)):
        return (kind, value.__name__) if value.__name__ in ATTRIBUTES[kind] else None
    return None


def kinds_named(annotation: object) -> list[GeneratorKind]:
    """An annotation may be a string, or a union."""
    words = re.findall(r"\w+", str(annotation))
    return [kind for kind in CLASSES if kind in words]
