"""The base of a statistic that another package adds: C++ that counts, and rows from its counts."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from settled.errors import SettledError, suggestion
from settled.hashing import hash_json
from settled.plugins import Plugin, plugins_of
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.bins import BinnedStatistic, Bins, added
from settled.stats.report import Columns, Reading, Rows, Table
from settled.stats.state import State
from settled.stats.statistic import Imprint, Sums

TABLE_PREFIX = "statistic."
_MOST_COUNTERS = 1 << 24
_COLUMN_TYPES = ("bool", "int64", "uint64", "float64", "string")


class Counters(BinnedStatistic[Bins], Plugin):
    """Its `code` defines `void observe(Counters counters, ...)`, which sees each sample once.

    The further arguments are the `outputs`. `counters.add(index, amount)` adds a signed 64-bit
    integer to one of `size` counters of 128 bits, so the sums are exact on any device.
    """

    outputs: Sequence[str]
    size: int
    code: str
    columns: Columns

    def __init__(self, name: str, settings: Any, declaration: Declaration) -> None:
        """`settings` are what the config has under `plugins.<name>`."""
        self.label, self.name = name, f"plugins.{name}"

    @abstractmethod
    def rows(self, counts: list[int], samples: int) -> Iterable[Sequence[object]]:
        """A point's rows, with a cell for each of the `columns`. The seeds are pooled."""

    @cached_property
    def bins_part(self) -> str:
        """Counts by other code, or of other outputs, have another name."""
        return hash_json([self.code, [*self.outputs], self.size])[:16]

    @property
    def bin_count(self) -> int:
        """The last one counts the additions outside the others."""
        return self.size + 1

    def stretch(self, shape: Shape) -> slice:
        return shape.counter_bins[self.name]

    def lacking(self, shape: Shape, state: State) -> str | None:
        return None if self.bins_array in state else f"did not keep the statistic `{self.label}`"

    def read(self, shape: Shape, state: State) -> Bins:
        bins = state[self.bins_array]
        if bins[-1].any():
            raise self._error(f"its code adds to a counter outside 0 to {self.size - 1}.")
        return bins[:-1]

    def merge(self, first: Bins, second: Bins) -> Bins:
        return added(first, second)

    def imprint(self, value: Bins, state: State, into: Imprint) -> None:
        into.entries.append([self.name, hashlib.sha256(value.data).hexdigest()])

    def tables_of(self, declaration: Declaration) -> tuple[Table, ...]:
        return (Table(TABLE_PREFIX + self.label, self.columns),)

    def report(self, value: Bins, sums: Sums, point: Reading) -> Iterator[Rows]:
        lows, highs = value[:, 0].tolist(), value[:, 1].view("i8").tolist()
        counts = [low + (high << 64) for low, high in zip(lows, highs, strict=True)]
        rows = list(self.rows(counts, sums.count))
        for cells in {len(row) for row in rows} - {len(self.columns)}:
            raise self._error(f"a row has {cells} cells, for {len(self.columns)} columns.")
        yield Rows.of(TABLE_PREFIX + self.label, self.columns, rows)

    def check(self, declaration: Declaration) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name, re.ASCII):
            raise self._error("a statistic's name can have only letters, digits, `_`, `.` and `-`.")
        for part in ("outputs", "size", "code", "columns"):
            if not hasattr(self, part):
                raise self._error(f"its class must set `{part}`.")
        for name in self.outputs:
            if name not in declaration.outputs:
                hint = suggestion(name, declaration.outputs)
                raise self._error(f"the model has no output `{name}`. {hint}")
        if not 0 < self.size <= _MOST_COUNTERS:
            raise self._error(f"it has {self.size:,} counters; 1 to {_MOST_COUNTERS:,} can be.")
        for name, kind in self.columns.items():
            if kind not in _COLUMN_TYPES:
                raise self._error(f"the column `{name}` must be one of {', '.join(_COLUMN_TYPES)}.")

    def _error(self, text: str) -> SettledError:
        return SettledError(f"{self.name}: {text}")


def counters_of(plugins: Mapping[str, Any] | None, declaration: Declaration) -> list[Counters]:
    """By name, so that the digest does not depend on their order in the config."""
    wanted = plugins_of(Counters, plugins)  # type: ignore[type-abstract]
    found = [kind(name, settings, declaration) for name, (kind, settings) in sorted(wanted.items())]
    for each in found:
        each.check(declaration)
    return found
