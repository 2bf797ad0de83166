"""Gives the sample's stream to a generator that gets no seed, or gets one from the clock."""

import datetime
import dis
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from operator import index
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from types import SimpleNamespace as Namespace
from typing import Any

import numpy as np
from numpy.random import _mt19937, bit_generator

_CLOCKS = ("time", "time_ns", "perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns")


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _is_ever_new(value: object) -> bool:
    clocks = [getattr(time, name) for name in _CLOCKS]
    others = [datetime.datetime.now, datetime.datetime.utcnow, os.urandom, os.getpid]
    return isinstance(value, BuiltinFunctionType | FunctionType) and value in clocks + others


def _steps_of_call(frame: FrameType) -> list[dis.Instruction]:
    """The instructions that have worked out the call which the frame is making."""
    steps = [each for each in dis.get_instructions(frame.f_code) if each.offset <= frame.f_lasti]
    call, count = steps[-1].positions, 0
    for step in reversed(steps):
        own = step.positions
        if not call or not own or None in (*call, *own):
            break
        if (own.lineno, own.col_offset) < (call.lineno, call.col_offset):
            break
        count += 1
    return steps[len(steps) - count :]


def _asks_for_any_seed(frame: FrameType) -> bool:
    """Whether the call's arguments read the clock or its like, whichever way they go."""
    names, steps = frame.f_globals | frame.f_locals, _steps_of_call(frame)
    if any(step.opcode in dis.hasjrel for step in steps):
        return False
    value: object = None
    for step in steps:
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FAST", "LOAD_DEREF"):
            value = names.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType | type):
            value = getattr(value, step.argval, None)
        else:
            value = None
        if _is_ever_new(value):
            return True
    return False


class Seeding:
    def __init__(self, entropy: Callable[[], int]) -> None:
        self._entropy, self._process = entropy, os.getpid()
        self._asks_for_any: dict[tuple[CodeType, int], bool] = {}
        self._listener: Callable[[object], None] | None = None

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Before the function is unpickled, so that the names which it imports lead here too."""
        seed_random = random.Random.seed

        @wraps(seed_random)
        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            a = self._meant(a)
            a = self._fresh() if a is None else a
            if self._listener:
                self._listener(a)
            seed_random(generator, a, version)

        with ExitStack() as stack:
            stack.enter_context(replaced(bit_generator, "randbits", lambda _: self._fresh()))
            stack.enter_context(replaced(random.Random, "seed", seed))
            stack.enter_context(replaced(random, "seed", random._inst.seed))
            for function in (np.random.seed, np.random.default_rng):
                wrapper = self._minding_the_clock(function)
                for module in {np.random, sys.modules[function.__module__]}:
                    stack.enter_context(replaced(module, function.__name__, wrapper))
            yield

    @contextmanager
    def heard_by(self, listener: Callable[[object], None]) -> Iterator[None]:
        """It is told each seed, just before a generator takes it.

        NumPy's classes cannot be changed, so this steps into two helpers that all of them call.
        """

        def told(helper: Callable[[Any], Any]) -> Callable[[Any], Any]:
            def telling(seed: object) -> Any:
                listener(seed)
                return helper(seed)

            return telling

        coerce = "_coerce_to_uint32_array"
        with (
            replaced(self, "_listener", listener),
            replaced(bit_generator, coerce, told(getattr(bit_generator, coerce))),
            replaced(_mt19937, "operator", Namespace(index=told(index))),
        ):
            yield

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
            if self._listener and isinstance(seed, np.random.SeedSequence):
                self._listener(seed)
            return function(None if seed is None else self._meant(seed))

        return wrapper
