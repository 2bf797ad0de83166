"""The interface of all that is accumulated from a chunk's samples."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from settled.hashing import hash_json
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.report import Reading, Remarks, Rows, SummaryRow, Table
from settled.stats.row_warning import RowWarning
from settled.stats.state import Array, State

Value = TypeVar("Value")


class Imprint:
    """What a chunk's statistics put into the digest. Its layout is fixed by published digests."""

    def __init__(self) -> None:
        self.moments: list[object] = []
        self.exact_sums: list[str] = []
        self.entries: list[list[str]] = []  # for any other statistic
        self._bins, self._has_bins = hashlib.sha256(), False

    def add_bins(self, bins: Array) -> None:
        self._bins.update(bins.data)
        self._has_bins |= bins.size > 0

    @property
    def sums_hash(self) -> str:
        return hash_json([self.moments, self.exact_sums, *self.entries])

    @property
    def bins_hash(self) -> str:
        return self._bins.hexdigest() if self._has_bins else ""


class Statistic(ABC, Generic[Value]):
    """It owns some arrays of a chunk's state, and reads them as a `Value`, which merges."""

    name: str
    version = 1  # of its arrays' meaning
    in_summary = True  # otherwise only its own tables and the digest read it
    tables: tuple[Table, ...] = ()
    summary_columns: tuple[str, ...] = ()  # of float64, after a row's usual ones

    def array(self, part: str) -> str:
        """The name of one of its arrays in a state."""
        return f"{self.name}.{self.version}/{part}"

    def applies_to(self, declaration: Declaration) -> bool:
        return True

    def lacking(self, shape: Shape, state: State) -> str | None:
        """Why a stored state cannot give what this sweep reads. It follows "the chunk"."""
        return None

    @abstractmethod
    def read(self, shape: Shape, state: State) -> Value: ...

    @abstractmethod
    def merge(self, first: Value, second: Value) -> Value:
        """Of a search's pieces, or of a point's seeds."""

    def imprint(self, value: Value, state: State, into: Imprint) -> None:
        """`value` is of one chunk, and `state` is that of its first piece."""

    def tables_of(self, declaration: Declaration) -> tuple[Table, ...]:
        """With only the columns that this model has."""
        return self.tables

    def report(self, value: Value, sums: "Sums", point: Reading) -> Iterable[Rows | Remarks]:
        """`sums` has all of the point's statistics, merged over the seeds."""
        return ()

    def summary_cells(self, row: SummaryRow, count: int, z: float) -> tuple[float | None, ...]:
        """For the `summary_columns`. `z` is the normal quantile."""
        return ()

    def warnings(self, value: Value, shape: Shape) -> Iterable[RowWarning]:
        """For the first row of a chunk or a point, from a statistic that is `in_summary`."""
        return ()


@dataclass
class Sums:
    """The values of some statistics, for one chunk or for several."""

    count: int
    values: dict[Statistic[Any], Any]

    @classmethod
    def read(cls, statistics: Iterable[Statistic[Any]], shape: Shape, state: State) -> "Sums":
        return cls(state.count, {each: each.read(shape, state) for each in statistics})

    def __getitem__(self, statistic: Statistic[Value]) -> Value:
        value: Value = self.values[statistic]
        return value

    def get(self, statistic: Statistic[Value]) -> Value | None:
        return self.values.get(statistic)

    def __add__(self, other: "Sums") -> "Sums":
        merged = {each: each.merge(own, other[each]) for each, own in self.values.items()}
        return Sums(self.count + other.count, merged)

    def __or__(self, other: "Sums") -> "Sums":
        """With further statistics of the same samples."""
        return Sums(self.count, self.values | other.values)

    def imprint(self, statistics: Iterable[Statistic[Any]], state: State) -> Imprint:
        """Of these statistics, in their order."""
        found = Imprint()
        for each in statistics:
            each.imprint(self[each], state, found)
        return found
