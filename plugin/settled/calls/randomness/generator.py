"""The `rng` of a function that runs in CPython."""

import math
from collections import defaultdict
from itertools import zip_longest
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBERS = (float, int, np.floating, np.integer, np.bool_)


class Records:
    """The events and the tallies' additions of a block of samples."""

    def __init__(self) -> None:
        self.sample = self.origin = 0
        self.has_told_index = False
        self.pending: list[tuple[str | None, Any]] = []  # of the call under way, by tally
        self._kept = defaultdict[str | None, list[Any]](list)

    def keep(self) -> None:
        for tally, row in self.pending:
            self._kept[tally].append(row)

    def take(self, end: int) -> tuple[list[Any], dict[str, NDArray[Any]]]:
        """Those of the samples before `end`, as a Drawn has them."""
        kept = {name: [row for row in rows if row[0] < end] for name, rows in self._kept.items()}
        self._kept.clear()
        return kept.pop(None, []), {
            # An addition with too few indices gets NaN, and fails the chunk.
            name: np.array(list(zip_longest(*rows, fillvalue=math.nan)), float).T
            for name, rows in kept.items()
            if name and rows
        }


class _Tally:
    def __init__(self, name: str, records: Records) -> None:
        self._name, self._records = name, records

    def add(self, *arguments: Any) -> None:
        *place, weight = arguments
        row = self._records.sample, *map(index, place), float(weight)
        self._records.pending.append((self._name, row))


class _Tallies:
    def __init__(self, records: Records) -> None:
        self._records = records

    def __getattr__(self, name: str) -> _Tally:
        if name.startswith("__"):
            raise AttributeError(name)
        setattr(self, name, tally := _Tally(name, self._records))
        return tally


class SampleGenerator(np.random.Generator):
    """NumPy's generator, with settled's extras."""

    def __init__(self, bits: np.random.BitGenerator) -> None:
        super().__init__(bits)
        self.records = Records()
        self.tally = _Tallies(self.records)

    @property
    def index(self) -> int:
        self.records.has_told_index = True
        return self.records.origin + self.records.sample

    def emit(self, **fields: Any) -> None:
        if not fields:
            raise TypeError("an event needs a field, as in rng.emit(x=x)")
        for name, value in fields.items():
            if not isinstance(value, _NUMBERS):
                raise TypeError(
                    f"the event's field `{name}` is a {type(value).__name__}, not a number"
                )
        self.records.pending.append((None, (self.records.sample, fields)))

    def brownian(self, n: int) -> NDArray[np.float64]:
        """At the times 1/n, 2/n, ..., 1. Its end is the first draw, whatever `n` is."""
        if index(n) <= 0:
            raise ValueError(f"a path cannot have {n} steps")
        end = self.standard_normal()
        walk: NDArray[np.float64] = self.standard_normal(n).cumsum() / math.sqrt(n)
        walk += np.arange(1, n + 1) / n * (end - walk[-1])
        return walk

    def parallel(self, n: int) -> range:
        return range(n)

    def spawn(self, n_children: int) -> list[Any]:
        """They share the sample's events and tallies."""
        children = [SampleGenerator(bits) for bits in self.bit_generator.spawn(n_children)]
        for child in children:
            vars(child).update(vars(self))
        return children
