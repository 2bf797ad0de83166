"""What a job asks of an engine: to advance a chunk from a state to its next commit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, Self

from numpy.typing import NDArray

from settled.calls.conditions.facts import Facts
from settled.engines.progress import Progress
from settled.errors import ChunkError
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk, Point
from settled.stats.rule import Status
from settled.stats.state import State


class NotedConditions(Protocol):
    """The files and libraries with which the stored samples were drawn."""

    @property
    def lock_file(self) -> str:
        """One that all of the run's jobs can reach."""

    def admit(self, facts: Facts) -> None:
        """Comes before any sample that depends on them is handed out. Raises if they differ."""


class Assignment(NamedTuple):
    """One job's work."""

    experiment: Experiment
    stop: StopRule
    execution: Execution
    chunks: list[Chunk]
    later_points: Iterable[Point]  # of other jobs, for an engine that can prepare for them
    is_interrupted: Callable[[], bool]  # for long work that has nothing to commit
    warn: Callable[[str], None]
    conditions: NotedConditions


class Order(NamedTuple):
    """To draw the samples of `span` that `start` lacks, or as many as the stop rule wants."""

    chunk: Chunk
    span: range
    start: State | None = None


class Snapshot(NamedTuple):
    state: State
    status: Status
    launches: int  # for this order, as are the seconds
    seconds: float


class Overshot(NamedTuple):
    """The rule stops the chunk before its order's start."""

    stops_at: int


class CodeFault(ChunkError):
    """One that the function may have only because it was compiled."""

    def __init__(self, message: str, sample: int | None = None, check: int | None = None) -> None:
        """The sample failed that check of the translation. With neither, no sample has room."""
        super().__init__(message)
        self.sample, self.check = sample, check


Outcome = Snapshot | Overshot | ChunkError
# Gets a chunk's events in order of sample. Within one array, only each sample's own are in order.
EventSink = Callable[[Chunk, NDArray[Any]], None]


class Batch(ABC):
    """Orders that are under way together."""

    @abstractmethod
    def advance(
        self, wants_commit: Callable[[], bool], sink: EventSink
    ) -> Iterator[tuple[Chunk, Outcome]]:
        """Draws until all have ended, or until wants_commit(), which it asks often.

        It then gives the outcome of each chunk that has ended or has gone on since the last call.
        By then the sink has had the events of just the samples that a snapshot covers.
        """

    @abstractmethod
    def progress(self) -> list[Progress]:
        """Of the chunks that have not ended. It is called from within wants_commit()."""


class Sampler(ABC):
    """An engine at work on one assignment. A method that gives up raises Interrupted."""

    @abstractmethod
    def groups(self) -> Iterable[list[Chunk]]:
        """The assignment's chunks, as they are to be begun together."""

    @abstractmethod
    def begin(self, orders: list[Order]) -> Batch:
        """For chunks of one group, once the last batch has ended. A ChunkError fails them all."""


class Engine(ABC):
    """A way to draw samples. A worker opens it once, and keeps it from job to job."""

    backend: str
    device: str
    toolchain: str
    code_key: str  # equal for engines that are sure to draw the same samples
    threads: int  # that the next assignment may use

    @classmethod
    @abstractmethod
    def open(cls, backend: str, threads: int) -> Self:
        """`backend` is the config's."""

    @classmethod
    def lack(cls, backend: str) -> str | None:
        """What keeps it from running on this machine, found without opening it."""
        return None

    @abstractmethod
    def take_up(self, assignment: Assignment) -> Sampler: ...

    @abstractmethod
    def probe_hash(self, experiment: Experiment, chunk: Chunk, samples: int) -> int:
        """Of the chunk's first samples, as a state has it. A batch may be under way."""

    @abstractmethod
    def is_in_model(self) -> bool:
        """Whether the model's code is running, and so may be stuck. Another thread asks."""

    @abstractmethod
    def release(self) -> None:
        """Gives back large memory."""

    def platform(self, experiment: Experiment) -> str:
        """What a result depends on besides its config."""
        return f"{self.device}, {self.toolchain}" if experiment.math == "fast" else ""
