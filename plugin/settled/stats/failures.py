"""The samples that `on_error: skip` has passed over, counted by their message."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.row_warning import RowWarning
from settled.stats.state import Array, State
from settled.stats.statistic import Imprint, Statistic

_MOST_KINDS = 64  # of one chunk
_LONGEST_MESSAGE, _COMPARED = 500, 200
_OTHERS = "(other messages)"
# With addresses, exponents, and rows of numbers of any length.
_NUMBERS = re.compile(r"\s*(?:(?<![A-Za-z\d])[-+]?\.?\d[\w.]*(?:[-+]\d+)?[\s,]*)+")


class Kind(NamedTuple):
    """Failures of one run whose messages differ only in their numbers."""

    sample: int  # the first
    run: int  # zero, or a variant's number
    samples: int
    message: str  # of the first

    @classmethod
    def of_one(cls, sample: int, run: int, message: str) -> "Kind":
        """With a message that any table can hold."""
        text = message[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode()
        return cls(sample, run, 1, text.replace("\0", "\\x00"))


class Skipped:
    """Of bounded size. It depends on the order of the failures, and not on how they were cut."""

    def __init__(self, kinds: Iterable[Kind] = ()) -> None:
        self._kinds: dict[tuple[int, str], Kind] = {}
        self.add(kinds)

    def __iter__(self) -> Iterator[Kind]:
        return iter(self._kinds.values())

    def add(self, later: Iterable[Kind]) -> None:
        for kind in later:
            key = kind.run, _NUMBERS.sub("#", kind.message)[:_COMPARED]
            if key not in self._kinds and len(self._kinds) >= _MOST_KINDS:
                key, kind = (kind.run, _OTHERS), kind._replace(message=_OTHERS)
            if known := self._kinds.get(key):
                kind = known._replace(samples=known.samples + kind.samples)
            self._kinds[key] = kind

    def in_run(self, run: int) -> int:
        return sum(kind.samples for kind in self if kind.run == run)

    def as_array(self) -> Array:
        width = max((len(kind.message) for kind in self), default=0) + 1
        fields = zip(Kind._fields, ("u8", "u8", "u8", f"U{width}"), strict=True)
        return np.array(list(map(tuple, self)), list(fields))


class Failures(Statistic[Skipped]):
    """`kinds` has each Kind. `rungs` has how many samples' own run had failed at each rung."""

    name = "failures"

    def applies_to(self, declaration: Declaration) -> bool:
        return declaration.interpreted

    def lacking(self, shape: Shape, state: State) -> str | None:
        if shape.declaration.on_error == "fail" and len(state[self.array("kinds")]):
            return "has samples that failed, and were skipped under `on_error: skip`"
        return None

    def read(self, shape: Shape, state: State) -> Skipped:
        stored = state[self.array("kinds")].tolist() if self.applies_to(shape.declaration) else ()
        return Skipped(map(Kind._make, stored))

    def at_rung(self, state: State, place: int) -> int:
        return int(state[name][place]) if (name := self.array("rungs")) in state else 0

    def merge(self, first: Skipped, second: Skipped) -> Skipped:
        return Skipped([*first, *second])

    def imprint(self, value: Skipped, state: State, into: Imprint) -> None:
        """Without the messages, which may hold an address or a temporary file's name."""
        for run in sorted({kind.run for kind in value}):
            into.entries.append([self.name, str(run), str(value.in_run(run))])


FAILURES = Failures()


def skip_warnings(
    skipped: Skipped, runs: Iterable[int], variants: list[str], samples: int
) -> Iterator[RowWarning]:
    """For a row that is made of these runs' outputs."""
    for run in sorted(runs):
        if count := skipped.in_run(run):
            where = f" in the variant `{variants[run - 1]}`" if run else ""
            text = f"{count:,} of {samples:,} samples failed{where}"
            text += ", and the mean is of the rest" * (count < samples)
            yield RowWarning("skipped", f"{text}; the table `failures` has their messages")
