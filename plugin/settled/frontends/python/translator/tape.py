"""The `rng` of a replay: NumPy's methods, which give the draws that the kernel made."""

import zlib
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from settled.errors import SettledError

# A call's noted arguments are its mark, each one's place followed by its items, and an end.
END_OF_ARGUMENTS = -1
NOTED_LENGTH = 8  # along each axis
_OUTSIDE_LOOPS = -1


@cache
def mark_of(method: str) -> int:
    return -(2**62) - zlib.crc32(method.encode())


class OffTape(SettledError):
    """CPython has taken another path than the kernel."""


class Tape:
    def __init__(self) -> None:
        self._draws: dict[int, deque[int | float]] = defaultdict(deque)  # by a team's element
        self.element = _OUTSIDE_LOOPS

    def hear(self, element: int, is_float: bool, integer: int, real: float) -> None:
        self._draws[element].append(real if is_float else integer)

    def take(self, kind: type) -> Any:
        draws = self._draws[self.element]
        if not draws or type(draws[0]) is not kind:
            raise OffTape(
                "CPython asks for a draw that the kernel did not make. Either the sample had "
                "failed before it, or a last digit's rounding has sent the two different ways."
            )
        return draws.popleft()

    def take_like(self, model: Any) -> Any:
        """A result of the same type and shape."""
        if type(model) in (float, int):
            return self.take(type(model))
        kind = float if np.asarray(model).dtype.kind == "f" else int
        items = np.array([self.take(kind) for _ in range(np.size(model))], kind)
        # The tape holds a uint64 as an int64, so the cast has to wrap.
        drawn = items.astype(np.asarray(model).dtype).reshape(np.shape(model))
        return drawn if isinstance(model, np.ndarray) else type(model)(drawn[()])

    def shuffle(self, x: Any) -> None:
        for here in range(len(x) - 1, 0, -1):
            there = self.take(int)
            if isinstance(x, np.ndarray):
                x[[here, there]] = x[[there, here]]
            else:
                x[here], x[there] = x[there], x[here]

    def take_arguments(self, method: str) -> dict[int, list[float]]:
        """By their places, if the kernel has noted any for a call of this method."""
        draws, found = self._draws[self.element], dict[int, list[float]]()
        if draws and draws[0] == mark_of(method):
            draws.popleft()
            while (place := self.take(int)) != END_OF_ARGUMENTS:
                items = found[place] = []
                while type(draws[0]) is float:
                    items.append(draws.popleft())
        return found

    def copy(self) -> "Tape":
        other = Tape()
        other._draws.update({element: draws.copy() for element, draws in self._draws.items()})
        return other

    @property
    def left(self) -> int:
        return sum(map(len, self._draws.values()))


@dataclass
class _Tally:
    name: str
    shape: tuple[int, ...]
    added: list[tuple[Any, ...]]

    def add(self, *arguments: Any) -> None:
        index = arguments[:-1]
        if not all(0 <= i < length for i, length in zip(index, self.shape, strict=True)):
            raise IndexError(f"{index} is outside the tally `{self.name}`, of shape {self.shape}")
        self.added.append((self.name, *arguments))


class TapeGenerator(np.random.Generator):
    """NumPy's own generator checks each call's arguments, and shapes and types its result."""

    def __init__(self, tape: Tape, index: int, tallies: dict[str, tuple[int, ...]]) -> None:
        super().__init__(np.random.PCG64(0))
        self.tape, self._model, self.index = tape, np.random.default_rng(0), index
        self.events: list[dict[str, Any]] = []
        self.tallied: list[tuple[Any, ...]] = []
        self.tally = SimpleNamespace(
            **{name: _Tally(name, shape, self.tallied) for name, shape in tallies.items()}
        )
        own = vars(TapeGenerator).keys() | {"bit_generator", "spawn"}
        for name in vars(np.random.Generator).keys() - own:
            if not name.startswith("_"):
                setattr(self, name, partial(self._drawn, name))

    def _drawn(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self.tape.take_like(getattr(self._model, name)(*arguments, **keywords))

    def log_gamma(self, shape: Any, size: Any = None) -> Any:
        return self._drawn("standard_gamma", shape, size)

    def brownian(self, n: int) -> Any:
        if n <= 0:
            raise ValueError(f"a path cannot have {n} steps")
        return self._drawn("standard_normal", n)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:  # type: ignore[override]
        count = a if np.ndim(a) == 0 else len(a)
        # The kernel has checked the sum, in its own precision.
        p = p if p is None or abs(np.sum(p) - 1) > 1e-4 else np.divide(p, np.sum(p), dtype=float)
        chosen = self._drawn("choice", count, size, replace, p)
        return chosen if np.ndim(a) == 0 else np.take(a, chosen, axis=0)

    def shuffle(self, x: Any) -> None:  # type: ignore[override]
        self.tape.shuffle(x)

    def permutation(self, x: Any) -> Any:  # type: ignore[override]
        self.tape.shuffle(items := np.arange(x) if np.ndim(x) == 0 else np.array(x))
        return items

    def emit(self, **fields: Any) -> None:
        self.events.append(fields)

    def parallel(self, n: int) -> Iterator[int]:
        for self.tape.element in range(n):
            yield self.tape.element
        self.tape.element = _OUTSIDE_LOOPS
