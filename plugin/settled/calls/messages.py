"""What a caller is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

from settled.calls.conditions.facts import Facts
from settled.calls.project import Project

IGNORE = "ignore"  # the type of a part that has no mean
IRREGULAR = "irregular"  # that of one which has none either, but can have a summary
SUMMARY = "summary"
NO_MEAN = (IGNORE, IRREGULAR)
# It joins a name to a label, or to a Counter's key. The column `name=` tells which samples have
# `name` at all, and the column `` those whose whole value is a Counter.
COUNTED = "="
# What can make one sample come out in two ways, and can be seen in a call.
Cause = Literal["entropy", "process", "clock", "address"]


@dataclass(frozen=True)
class Parcel:
    """An argument that is a packed object, or one of the Subject's companions."""

    key: str
    content: bytes = field(default=b"", repr=False)  # not sent if the previous Draw had it


class Arguments(NamedTuple):
    """Of one run."""

    values: dict[str, Any]
    left_out: frozenset[str] = frozenset()  # the parts of the result that are no outputs
    summarised: frozenset[str] = frozenset()  # those whose summaries are


class Seating(Protocol):
    """Which step of which chain a sample is."""

    def seat(self, sample: int) -> tuple[int, int]: ...

    def sample_at(self, replicate: int, index: int) -> int: ...


class Load(NamedTuple):
    """Comes first, and once."""

    packed: bytes  # a Subject
    import_path: list[str]
    project: Project
    lock_file: str = ""  # by which callers on several machines take turns
    clock_lead: int = 0  # the seconds by which its clock is set ahead
    seating: Seating | None = None  # if the function is a chain


class Echo(NamedTuple):
    """From the step `start` on, a chain takes the draws of each stretch of steps twice."""

    start: int
    stretches: tuple[int, ...]

    def original(self, step: int) -> int:
        """The step whose draws this one takes."""
        offset = step - self.start
        for length in self.stretches:
            if offset < 2 * length:
                return step - length * (offset >= length)
            offset -= 2 * length
        return step


class Draw(NamedTuple):
    stream: int
    samples: range
    runs: list[Arguments]  # the point's own, and then each variant's
    seconds: float  # after which it answers with the samples that it has
    skips_errors: bool = False  # otherwise the first failure ends it
    origin: int = 0  # rng.index of sample 0
    is_watched: bool = False  # the answer is to have suspects
    echo: Echo | None = None

    @property
    def chunk_key(self) -> str:
        """The same for all blocks of a chunk."""
        return repr((self.stream, self.origin, self.runs))

    @property
    def parcels(self) -> dict[str, Parcel]:
        values = (each for run in self.runs for each in run.values.values())
        return {each.key: each for each in values if isinstance(each, Parcel)}

    def exchanging(self, parcels: dict[str, Parcel]) -> "Draw":
        """With these in place of its own that have their keys."""

        def exchanged(value: object) -> object:
            return parcels.get(value.key, value) if isinstance(value, Parcel) else value

        values = ({name: exchanged(each) for name, each in run.values.items()} for run in self.runs)
        runs = [run._replace(values=own) for run, own in zip(self.runs, values, strict=True)]
        return self._replace(runs=runs)


class Failure(NamedTuple):
    sample: int
    run: int
    message: str  # one line, such as "ValueError: no root"
    details: str = ""  # the user's lines that led there


class Cell(NamedTuple):
    """A part of what a sample has returned."""

    name: str
    kind: str | None  # as in the config's `returns`; None if it has no value
    within: tuple[str, ...] = ()  # the names of the parts that hold it
    length: int = 0  # of an array
    remark: str = ""  # why it has no mean


class Outputs(NamedTuple):
    """Of one run. An output that no sample had is left out."""

    # A row for each sample, with NaN where it has no value. An array's name ends in `[]`.
    columns: dict[str, NDArray[Any]]
    cells: dict[Cell, int]  # each with the first sample that had it, even one that failed
    origins: frozenset[tuple[str, str]] = frozenset()  # as in Flattened


class Drawn(NamedTuple):
    """Begins where the Draw does. A failure that ends it is that of the sample after its last."""

    samples: range
    runs: list[Outputs]
    failures: list[Failure]
    events: list[tuple[int, dict[str, Any]]]  # each with its sample
    tallies: dict[str, NDArray[Any]]  # a row for each addition: the sample, the index, the weight
    seconds: float
    objection: str | None = None  # why the function's samples cannot be trusted
    suspects: dict[Cause, str] | None = None  # the first line at which each was seen
    seeds: dict[str, list[str]] = {}  # that generators took in a watched sample, by the way to each
    facts: Facts = {}  # that the caller has not told before
    contested_file: str = ""  # for whose sake callers take turns
