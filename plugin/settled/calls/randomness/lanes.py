"""Divides a sample's stream into independent lanes, and gives each generator one."""

import ctypes
import hashlib
import random
import struct
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import MT19937, BitGenerator, Philox, RandomState, SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

from settled.errors import SettledError

_PLACE = struct.Struct("<3Q")
_TWISTER_WORDS = 312  # of 64 bits
_STANDARD = struct.Struct("i624I")  # what a random.Random has after its header
_SEED_MASK = 2**31 - 1


class Source(NamedTuple):
    """Something with a random state."""

    reset: Callable[[], object]  # to where the current sample begins
    state: Callable[[], Any]
    restore: Callable[[Any], object]


def lane_named(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())


def seed_of(stream: int, sample: int) -> int:
    """Under 2^31, as a C `int` is. Every step can be undone, so a stream has no seed twice."""
    seed = ((sample ^ stream) * 0x2C1B3C6D) & _SEED_MASK
    seed = ((seed ^ seed >> 15 ^ stream >> 31) * 0x297A2D39) & _SEED_MASK
    seed = ((seed ^ seed >> 14) * 0x45D9F3B) & _SEED_MASK
    return seed ^ seed >> 16


class _LaneSeeds(ISpawnableSeedSequence):
    """Spares a bit generator the time that a SeedSequence takes to mix its entropy."""

    def __init__(self, lanes: "Lanes", lane: int, owner: int) -> None:
        self._lanes, self._lane, self._owner = lanes, lane, owner

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        return self._lanes.words(self._lane, n_words).astype(dtype, copy=False)

    def spawn(self, n_children: int) -> list[Any]:
        children = (sequence := self._real()).spawn(n_children)
        self._lanes.children[self._owner] = sequence.n_children_spawned
        return children

    @property
    def entropy(self) -> int:
        return self._lanes.number(self._lane)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self._real().__reduce__()

    def _real(self) -> SeedSequence:
        """The call's own, so that a copy of the generator has the same children."""
        spawned = self._lanes.children.get(self._owner, 0)
        return SeedSequence(self.entropy, n_children_spawned=spawned)


class Lanes:
    """Each is a function of the stream, the sample and its own number."""

    def __init__(self) -> None:
        self.stream = self.sample = 0
        self.children: dict[int, int] = {}  # spawned in this call, by their bit generator's id
        self.spare = Philox(0)
        # NumPy reads lists sooner than arrays.
        self._key, self._counter = [0] * 2, [0] * 4
        own = {"key": self._key, "counter": self._counter}
        self._philox_state: Any = {**self.spare.state, "state": own, "buffer": [0] * 4}

    def number(self, lane: int) -> int:
        """Of 128 bits."""
        place = _PLACE.pack(self.stream, self.sample, lane)
        return int.from_bytes(hashlib.blake2b(place, digest_size=16).digest())

    def source(self, generator: Any, lane: int) -> Source:
        """A Generator has no state beside its bit generator's, and is no source itself."""
        if isinstance(generator, BitGenerator):
            return self._of_bits(generator, lane)
        if isinstance(generator, RandomState):
            return _of_spare_normal(generator)
        if isinstance(generator, SeedSequence):
            return self._of_sequence(generator, lane)
        return self._of_random(generator, lane)

    def _point(self, bits: BitGenerator, lane: int) -> None:
        self._key[:], self._counter[3] = (self.stream, lane), self.sample
        bits.state = self._philox_state

    def words(self, lane: int, count: int) -> NDArray[np.uint64]:
        self._point(self.spare, lane)
        return self.spare.random_raw(count)

    def _of_bits(self, bits: Any, lane: int) -> Source:
        seeds = _LaneSeeds(self, lane, id(bits))
        reset: Callable[[], object] = partial(bits.__init__, seeds)
        if isinstance(bits, Philox):
            reset = partial(self._point, bits, lane)
        elif isinstance(bits, MT19937):
            address = bits.ctypes.state_address
            reset = self._filling(lane, address, address + 8 * _TWISTER_WORDS)
        bits.__setstate__((bits.state, seeds))
        return Source(reset, lambda: bits.state, partial(setattr, bits, "state"))

    def _filling(self, lane: int, key_at: int, position_at: int) -> Callable[[], None]:
        """Writes a Mersenne Twister's C struct, in about half the time that seeding it takes."""
        key = np.ctypeslib.as_array((ctypes.c_uint64 * _TWISTER_WORDS).from_address(key_at))
        position = ctypes.c_int.from_address(position_at)

        def fill() -> None:
            # Not from 0: NumPy's `seed()` keeps the position, and puts a constant there.
            key[:], position.value = self.words(lane, _TWISTER_WORDS), 1

        return fill

    def _of_random(self, generator: Any, lane: int) -> Source:
        plain, position_at = random.Random, id(generator) + object.__basicsize__
        *key, position = plain.getstate(generator)[1]
        if ctypes.string_at(position_at, _STANDARD.size) != _STANDARD.pack(position, *key):
            raise SettledError("this Python lays out `random.Random` in a way that is not known.")
        fill = self._filling(lane, position_at + ctypes.sizeof(ctypes.c_int), position_at)

        def reset() -> None:
            fill()
            generator.gauss_next = None

        return Source(reset, partial(plain.getstate, generator), partial(plain.setstate, generator))

    def _of_sequence(self, sequence: Any, lane: int) -> Source:
        """It stays the constant that it is, but has other children in each sample."""
        own = {"spawn_key": sequence.spawn_key, "pool_size": sequence.pool_size}

        def count_from(children: int) -> None:
            sequence.__init__(sequence.entropy, n_children_spawned=children, **own)

        return Source(
            lambda: count_from(self.number(lane) & _SEED_MASK),
            lambda: sequence.n_children_spawned,
            count_from,
        )


def _of_spare_normal(generator: Any) -> Source:
    """A RandomState draws normals in pairs, and keeps the second."""
    reset = partial(RandomState.__init__, generator, generator._bit_generator)
    return Source(reset, partial(generator.get_state, legacy=False), generator.set_state)
