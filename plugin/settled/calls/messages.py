"""What a caller is asked, and what it answers."""

from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

Arguments = dict[str, Any]
# A row for each sample. Numbers are float64, with NaN where the sample has none. Text has None.
Column = NDArray[Any]
# What can make one sample come out in two ways, and can be seen in a call.
Cause = Literal["entropy", "process", "clock", "address"]


class Load(NamedTuple):
    """Comes first, and once."""

    packed: bytes  # a Subject
    import_path: list[str]
    clock_lead: int = 0  # the seconds by which its clock is set ahead


class Draw(NamedTuple):
    stream: int
    samples: range
    runs: list[Arguments]  # the point's own, and then each variant's
    seconds: float  # after which it answers with the samples that it has
    skips_errors: bool = False  # otherwise the first failure ends it
    origin: int = 0  # rng.index of sample 0
    is_watched: bool = False  # the answer is to have suspects


class Failure(NamedTuple):
    sample: int
    run: int
    message: str  # one line, such as "ValueError: no root"
    details: str = ""  # the user's lines that led there


class Outputs(NamedTuple):
    """Of one run. An output that no sample had is left out."""

    columns: dict[str, Column]
    first_non_bool: dict[str, int]  # for each output of numbers, the first sample that gave no bool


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
