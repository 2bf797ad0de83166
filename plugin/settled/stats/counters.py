"""The base of a statistic that another package adds: C++ that counts, and rows from its counts."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from settled.errors import PluginError, suggestion
from settled.hashing import hash_json
from settled.plugins import Installed, Plugin, blaming_plugins
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.bins import BinnedStatistic, Bins, added
from settled.stats.cells import check_columns, typed_row
from settled.stats.report import Columns, Reading, Rows, Table
from settled.stats.state import State
from settled.stats.statistic import Imprint, Sums

TABLE_PREFIX = "statistic."
_MOST_COUNTERS = 1 << 24


class Counters(BinnedStatistic[Bins], Plugin):
    """Its `code` defines `void observe(Counters counters, ...)`, which sees each sample once.

    The further arguments are the `outputs`. `counters.add(index, amount)` adds a signed 64-bit
    integer to one of `size` counters of 128 bits, so the sums are exact on any device.
    """

    outputs: Sequence[str]
    size: int
    code: str
    columns: Columns

    runs_in_kernel = True

    def __init__(self, name: str, settings: Any, declaration: Declaration) -> None:
        """`settings` are its `Settings`, from what the config has under `plugins.<name>`."""
        self.label, self.name = name, f"plugins.{name}"
        self.settings, self.declaration = settings, declaration
        self.read_settings()

    def read_settings(self) -> None:
        """Sets those of the attributes above that depend on the settings."""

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
        with blaming_plugins():
            if not isinstance(given := self.rows(counts, sums.count), Iterable):
                raise self._error("`rows` must yield its rows.")
            rows = [typed_row(row, self.columns, self.name) for row in given]
        yield Rows.of(TABLE_PREFIX + self.label, self.columns, rows)

    def check(self, declaration: Declaration) -> None:
        if not hasattr(self, "label"):
            raise PluginError(f"{type(self).__name__}.__init__ must call that of Counters.")
        if not re.fullmatch(r"\w[\w.-]*", self.name, re.ASCII):
            raise self._error("a statistic's name can have only letters, digits, `_`, `.` and `-`.")
        for part in ("outputs", "size", "code", "columns"):
            if not hasattr(self, part):
                raise self._error(f"its class must set `{part}`.")
        if isinstance(self.outputs, str):
            raise self._error(f"`outputs` must be a list, as in [{self.outputs!r}].")
        for name in self.outputs:
            if name not in declaration.outputs:
                hint = suggestion(name, declaration.outputs)
                raise self._error(f"the model has no output `{name}`. {hint}")
        if not isinstance(self.size, int):
            raise self._error(f"`size` must be an int, and not {self.size!r}.")
        if not 0 < self.size <= _MOST_COUNTERS:
            raise self._error(f"it has {self.size:,} counters; 1 to {_MOST_COUNTERS:,} can be.")
        check_columns(self.columns, self.name)

    def _error(self, text: str) -> PluginError:
        return PluginError(f"{self.name}: {text}")


@blaming_plugins()
def counters_of(plugins: Mapping[str, Installed], declaration: Declaration) -> list[Counters]:
    found = [
        kind(name, settings, declaration)
        for name, (kind, settings, _) in plugins.items()
        if issubclass(kind, Counters)
    ]
    for each in found:
        each.check(declaration)
    return found
