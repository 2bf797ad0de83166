"""Generators that outlive a sample: those that come with the function, and those found later."""

import gc
import pickle
import random
from typing import Any, NamedTuple

import numpy as np
from numpy.random import BitGenerator, Generator, RandomState, SeedSequence

_WITH_STATE = (BitGenerator, RandomState, SeedSequence, random.Random)


class Arrival(NamedTuple):
    generator: object
    twin: object = None  # an earlier one, which was about to give the same numbers


# In the order in which they were unpickled, which is the same in every process.
arrived: list[Arrival] = []


def shared_generators() -> dict[str, Any]:
    """Those whose methods are the functions of `np.random` and `random`."""
    return {"numpy": np.random.mtrand._rand, "random": random._inst}


def _shared(name: str) -> object:
    return shared_generators()[name]


def _remade(kind: Any, twin: object, base: Any, *arguments: object) -> object:
    """A subclass's own `__init__` may want anything."""
    generator = base.__new__(kind)
    base.__init__(generator, *arguments)
    if base is not Generator:
        arrived.append(Arrival(generator, twin))
    return generator


def _remade_sequence(state: dict[str, Any]) -> SeedSequence:
    arrived.append(Arrival(sequence := SeedSequence(**state)))
    return sequence


def _set_attributes(generator: object, attributes: dict[str, object]) -> None:
    vars(generator).update(attributes)


def _twin(generator: object, state: object, firsts: dict[bytes, object]) -> object:
    first = firsts.setdefault(pickle.dumps(state), generator)
    return None if first is generator else first


def reduce_generator(value: Any, firsts: dict[bytes, object]) -> tuple[Any, ...] | None:
    """How to pickle it without its state, which no sample sees. None if it is no generator.

    `firsts` gathers the first generator of the pickle in each state.
    """
    kind = type(value)
    if not issubclass(kind, (Generator, *_WITH_STATE)):
        return None
    for name, shared in shared_generators().items():
        if value is shared:
            return _shared, (name,)
    if issubclass(kind, random.SystemRandom):
        return kind, ()
    if issubclass(kind, SeedSequence):
        return _remade_sequence, (value.state | {"n_children_spawned": 0},)
    if issubclass(kind, BitGenerator):
        return _remade, (kind, _twin(value, value.state, firsts), kind, 0)
    base = next(each for each in (Generator, RandomState, random.Random) if issubclass(kind, each))
    twin = _twin(value, random.Random.getstate(value), firsts) if base is random.Random else None
    arguments = kind, twin, base, 0 if base is random.Random else value._bit_generator
    own = {name: x for name, x in getattr(value, "__dict__", {}).items() if name != "gauss_next"}
    return _remade, arguments, own or None, None, None, _set_attributes


def _alive(kinds: tuple[type, ...]) -> list[Any]:
    objects = gc.get_objects()
    found = {kind for kind in set(map(type, objects)) if issubclass(kind, kinds)}
    return [each for each in objects if type(each) in found] if found else []


def strangers(known: dict[int, object]) -> list[Any]:
    """Those that are alive, and not known by their id. It does not see frozen objects."""

    def unknown() -> list[Any]:
        found = _alive(_WITH_STATE)
        parts = {id(each.seed_seq) for each in found if isinstance(each, BitGenerator)}
        return [
            each
            for each in found
            if id(each) not in known
            and id(each) not in parts
            and not isinstance(each, random.SystemRandom)
        ]

    if not unknown():
        return []
    gc.collect()  # most are only the last sample's garbage
    return unknown()


class Home(NamedTuple):
    """Where a generator is kept. Unlike the time of its making, every process agrees on that."""

    module: str = ""  # if it is a module's variable
    key: str = ""  # its name there, or its key in a cache


def homes_of(generators: list[Any]) -> list[Home]:
    homes: dict[int, list[Home]] = {id(each): [] for each in generators}
    for each in _alive((Generator, RandomState)):
        if id(each._bit_generator) in homes:
            homes[id(each)] = homes[id(each._bit_generator)]
    for holder in (each for each in gc.get_objects() if type(each) is dict and each is not homes):
        if homes.keys().isdisjoint(map(id, holder.values())):  # as nearly all are, found quickly
            continue
        for key, value in list(holder.items()):
            if (
                id(value) in homes
                and isinstance(key, str | float | int | tuple)
                and key != id(value)
            ):
                module = holder.get("__name__") if "__spec__" in holder else ""
                homes[id(value)].append(Home(str(module), repr(key)))
    return [max(homes[id(each)], default=Home()) for each in generators]
