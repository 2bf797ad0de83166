"""Gives the sample's stream to a generator that gets no seed, or gets one from the clock."""

import datetime
import dis
import os
import random
import sys
import time
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from itertools import dropwhile, takewhile
from operator import index
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from types import SimpleNamespace as Namespace
from typing import Any

import numpy as np
from numpy.random import _mt19937, bit_generator

from settled.calls.frames import way_to
from settled.calls.randomness.clocks import CLOCKS

_OF_A_MOMENT = ("timestamp", "microsecond")
_CONVERSIONS = (int, float, round, hash, str, abs, int.from_bytes)
_COERCE = "_coerce_to_uint32_array"  # by which a SeedSequence reads its entropy


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _is_ever_new(value: object) -> bool:
    clocks = [getattr(time, name) for name in CLOCKS]
    others = [datetime.datetime.now, datetime.datetime.utcnow, os.urandom, os.getpid]
    return isinstance(value, BuiltinFunctionType | FunctionType) and value in clocks + others


def _steps_of_arguments(frame: FrameType) -> list[dis.Instruction]:
    """The instructions that worked them out, for the call that the frame is making."""

    def start(step: dis.Instruction) -> tuple[int, int]:
        at = step.positions
        return (at.lineno or 0, at.col_offset or 0) if at else (0, 0)

    steps = [each for each in dis.get_instructions(frame.f_code) if each.offset <= frame.f_lasti]
    call = start(steps[-1])  # where the name of what is called starts too
    before = dropwhile(lambda step: start(step) == call, reversed(steps))
    return list(takewhile(lambda step: start(step) > call, before))[::-1]


def _asks_for_any_seed(frame: FrameType) -> bool:
    """Whether the call's arguments are arithmetic on the clock or its like.

    A branch or another call might choose a given seed instead, as in `given.get("seed", time())`.
    """
    names = ChainMap(frame.f_locals, frame.f_globals, frame.f_builtins)
    loaded: list[object] = []  # what each dotted name stands for
    for step in _steps_of_arguments(frame):
        if step.opcode in dis.hasjrel:
            return False
        if step.opname.startswith(("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FAST", "LOAD_DEREF")):
            loaded.append(names.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval not in _OF_A_MOMENT:
            if not loaded or not isinstance(loaded[-1], ModuleType | type):
                return False
            loaded[-1] = getattr(loaded[-1], step.argval, None)
    called = [each for each in loaded if callable(each) and each not in _CONVERSIONS]
    return bool(called) and all(map(_is_ever_new, called))


class Seeding:
    def __init__(self, entropy: Callable[[], int]) -> None:
        self._entropy, self._process = entropy, os.getpid()
        self._asks_for_any: dict[tuple[CodeType, int], bool] = {}
        self.listener: Callable[[object, FrameType], None] | None = None  # is told each seed
        self.changing: tuple[str, ...] = ()  # the ways to seeds that a retrial has seen change
        self.takes_long_seeds = False  # even a RandomState, as for `seed * 1000` with a sample's
        self.stand_ins: dict[str, int] = {}  # for those in this sample, so that equals stay equal

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Before the function is unpickled, so that the names which it imports lead here too.

        NumPy's classes cannot be changed, so this steps into helpers that all of them call.
        """
        seed_random, coerce = random.Random.seed, getattr(bit_generator, _COERCE)

        @wraps(seed_random)
        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            a = self._meant(a)
            seed_random(generator, self._taken(self._fresh() if a is None else a), version)

        with ExitStack() as stack:
            stack.enter_context(replaced(bit_generator, "randbits", lambda _: self._fresh()))
            stack.enter_context(replaced(bit_generator, _COERCE, lambda x: coerce(self._taken(x))))
            stack.enter_context(self._in_legacy_seeding())
            stack.enter_context(replaced(random.Random, "seed", seed))
            stack.enter_context(replaced(random, "seed", random._inst.seed))
            for function in (np.random.seed, np.random.default_rng):
                wrapper = self._minding_the_clock(function)
                for module in {np.random, sys.modules[function.__module__]}:
                    stack.enter_context(replaced(module, function.__name__, wrapper))
            yield

    @contextmanager
    def _in_legacy_seeding(self) -> Iterator[None]:
        """It only checks a number with `index`. Upon a TypeError it takes what `asarray` gives."""
        instead: list[list[int]] = []

        def checked(seed: Any) -> int:
            taken = self._taken(seed)
            if taken is seed and not (self.takes_long_seeds and index(seed) >> 32 > 0):
                return index(seed)
            instead.append([index(taken) >> shift & 0xFFFFFFFF for shift in range(0, 128, 32)])
            raise TypeError

        def asarray(given: Any) -> Any:
            return np.asarray(instead.pop() if instead else given)

        with (
            replaced(_mt19937, "operator", Namespace(index=checked)),
            replaced(_mt19937, "np", Namespace(**vars(np) | {"asarray": asarray})),
        ):
            yield

    def _taken(self, seed: Any) -> Any:
        """What a generator gets, which is about to take this seed."""
        if not (self.listener or self.changing):
            return seed
        frame = sys._getframe(1)
        while frame.f_code.co_filename == __file__ and frame.f_back:
            frame = frame.f_back
        is_of_spawning = type(seed) is tuple or isinstance(seed, np.random.SeedSequence)
        if self.changing and not is_of_spawning and way_to(frame) in self.changing:
            if (text := str(seed)) not in self.stand_ins:
                self.stand_ins[text] = self._fresh()
            seed = self.stand_ins[text]
        if self.listener:
            self.listener(seed, frame)
        return seed

    def _fresh(self) -> int:
        """The children of a fork would all get the same numbers from the stream."""
        return self._entropy() if os.getpid() == self._process else int.from_bytes(os.urandom(16))

    def _meant(self, seed: object) -> object:
        """A seed from the clock means what no seed does."""
        frame = sys._getframe(2)
        if frame.f_code is random.Random.__init__.__code__ and frame.f_back:
            frame = frame.f_back
        place = frame.f_code, frame.f_lasti
        if (asks := self._asks_for_any.get(place)) is None:
            asks = self._asks_for_any[place] = _asks_for_any_seed(frame)
        return None if asks else seed

    def _minding_the_clock(self, function: Callable[[Any], Any]) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(seed: object = None) -> Any:
            if isinstance(seed, np.random.SeedSequence):
                self._taken(seed)
            return function(None if seed is None else self._meant(seed))

        return wrapper
