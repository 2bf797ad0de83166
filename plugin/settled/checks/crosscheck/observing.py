"""Runs one sample in CPython, and sets each number that it shows beside the kernel's."""

import math
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from settled.calls.installed import is_installed
from settled.checks.python_replay import PythonReplayer, TapedReplay, flat_outputs
from settled.frontends.python.translator.tape import NOTED_LENGTH, OffTape, Tape, TapeGenerator
from settled.frontends.python.translator.tape_kinds import generators_beside

_TOLERANCE = 1e-6  # above the errors of either side's functions, and below any run's precision


class Argument(NamedTuple):
    method: str
    place: int
    file: str
    line: int

    def __str__(self) -> str:
        return f"argument {self.place + 1} of `{self.method}` at {self.file}:{self.line}"


class Pair(NamedTuple):
    subject: Argument | str  # or an output's name
    python: float | None  # none if that side has no such number
    kernel: float | None

    @property
    def gap(self) -> float:
        return distance(self.python, self.kernel)

    @property
    def differs(self) -> bool:
        gap = self.gap
        return gap == math.inf or gap > _TOLERANCE * abs(self.python or 0)

    def __str__(self) -> str:
        subject = self.subject
        python, kernel = ("absent" if x is None else f"{x:.12g}" for x in self[1:])
        title = f"the output `{subject}`" if isinstance(subject, str) else subject
        return f"{title} is {kernel} in the kernel, and {python} in CPython"


def distance(a: float | None, b: float | None) -> float:
    if a == b or (a != a and b != b):
        return 0
    return math.inf if a is None or b is None or math.isnan(a - b) else abs(a - b)


@dataclass
class Observation:
    pairs: list[Pair] = field(default_factory=list)  # the arguments in order, and then the outputs
    parting: str = ""  # how CPython failed to end as the kernel did
    unused: int = 0  # of the tape
    is_cut_short: bool = False  # by CPython's recursion limit, which a kernel lacks

    @property
    def differences(self) -> list[str]:
        """The likely cause, and then the first output that shows it."""
        apart = [pair for pair in self.pairs if pair.python != pair.kernel and pair.differs]
        outputs = [pair for pair in apart if isinstance(pair.subject, str)]
        found = list(dict.fromkeys(map(str, apart[:1] + outputs[:1])))
        return found + [self.parting] * bool(self.parting)


def _corner(value: Any) -> list[Any]:
    """The items of an argument that the kernel notes."""
    if isinstance(value, int | float):
        return [value]
    array = np.asarray(value[:NOTED_LENGTH] if isinstance(value, list | tuple) else value)
    return list(np.ravel(array[(slice(NOTED_LENGTH),) * array.ndim]).tolist())


@dataclass(frozen=True)
class _Listener:
    """Sets the arguments of generators' methods beside those that the kernel has noted."""

    tape: Tape
    pairs: list[Pair]
    change: Callable[[Any], Any] | None

    def heard(self, owner: object, name: str) -> Any:
        found = getattr(owner, name)
        return partial(self._called, name, found) if callable(found) else found

    def listen_in_place(self, owner: object) -> None:
        """For `rng`, which has to stay a Generator."""
        names = (name for name in dir(owner) if name[0] != "_")
        vars(owner).update({name: self.heard(owner, name) for name in names})

    def _called(self, name: str, method: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if (arguments or keywords) and (noted := self.tape.take_arguments(name)):
            given, caller = (*arguments, *keywords.values()), sys._getframe(1)
            for place, items in noted.items():
                subject = Argument(name, place, caller.f_code.co_filename, caller.f_lineno)
                own = _corner(given[place]) if place < len(given) else []
                self.pairs.extend(Pair(subject, *both) for both in zip_longest(own, items))
        result = method(*arguments, **keywords)
        return self.change(result) if self.change else result


class _Overheard:
    def __init__(self, owner: object, listener: _Listener) -> None:
        self._heard = partial(listener.heard, owner)

    def __getattr__(self, name: str) -> Any:
        return self._heard(name)


def _output_pairs(found: dict[str, float], expected: dict[str, float]) -> list[Pair]:
    def in_python(name: str) -> float | None:
        """A string gives only its own flag, and what may be complex may also be real."""
        if name in found:
            return found[name]
        if "_real" in name:
            return found.get("".join(name.rsplit("_real", 1)))
        return 0 if "=" in name or "_imag" in name else None

    real = {"".join(name.rsplit("_real", 1)) for name in expected}
    extra = [name for name in found if name not in expected and name not in real]
    return [Pair(name, in_python(name), expected.get(name)) for name in (*expected, *extra)]


def _raised(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not (is_installed(f.filename) or f.filename.endswith(".pyx"))]
    place = f" at {own[-1].filename}:{own[-1].lineno}" if own else ""
    if isinstance(error, OffTape):
        return f"CPython asks for a draw{place} that the kernel does not make"
    text = traceback.format_exception_only(error)[0].strip()
    return f"CPython raises `{text}`{place}, and the kernel goes on"


@dataclass(frozen=True)
class Sample:
    """One run of it: the point's own, or a variant's."""

    replayer: PythonReplayer
    replay: TapedReplay
    variant: int

    def observe(
        self, function: FunctionType, change_draw: Callable[[Any], Any] | None = None
    ) -> Observation:
        tape: Tape = self.replay.tapes[self.variant].copy()
        rng = TapeGenerator(tape, self.replay.index, self.replayer.tallies)
        listener = _Listener(tape, (seen := Observation()).pairs, change_draw)
        for owner in (rng, *vars(rng.tally).values()):
            listener.listen_in_place(owner)
        generators = {
            kind: each if each is rng else _Overheard(each, listener)
            for kind, each in generators_beside(rng).items()
        }
        try:
            found = flat_outputs(self.replayer.call(function, generators, self.variant))
        except MemoryError:
            raise
        except RecursionError:
            seen.is_cut_short = True
        except Exception as error:
            seen.parting = _raised(error)
        else:
            expected = self.replayer.outputs_of(self.replay.trace, self.variant)
            seen.pairs += _output_pairs(found, expected)
            seen.parting = "the kernel uses `rng` more often than CPython" * bool(tape.left)
        seen.unused = tape.left
        return seen
