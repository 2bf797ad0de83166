"""Names a sample that does not end."""

from settled.engines.cpython.crew import Errand
from settled.engines.engine import Assignment
from settled.errors import ChunkError
from settled.spec.points.chunk import Chunk

_PATIENCE_SECONDS = 20
_TIMES_THE_SLOWEST = 10


class StallWatch:
    def __init__(self, work: Assignment) -> None:
        self._warn, self._limit = work.warn, work.execution.sample_seconds
        self._origin = work.experiment.domain.origin
        self._slowest = 0.0  # of the blocks that have ended
        self._warned: set[str] = set()

    def note_block(self, seconds: float) -> None:
        self._slowest = max(self._slowest, seconds)

    def overdue(self, errand: Errand) -> tuple[int, ChunkError] | None:
        """The sample, if it has passed the config's limit."""
        sample, age = errand.sample_and_age()
        if self._limit is None or age <= self._limit:
            return None
        return sample, ChunkError(
            f"sample {self._origin + sample} has not ended after {self._limit:g} seconds, which "
            "is the limit in `execution.sample_seconds`."
        )

    def is_stalled(self, errand: Errand, chunk: Chunk) -> bool:
        sample, age = errand.sample_and_age()
        if age <= max(_PATIENCE_SECONDS, _TIMES_THE_SLOWEST * self._slowest):
            return False
        # Where no sample has ended yet, all of them may just be slow.
        if (subject := chunk.key if self._slowest else "") not in self._warned:
            self._warned.add(subject)
            self._warn(
                f"sample {self._origin + sample} of the chunk {chunk} has not ended after "
                f"{age:.0f} seconds. Unless samples should take this long, stop the run, which "
                "keeps the samples before it, and replay that one. `execution.sample_seconds` "
                "makes such a sample fail its chunk."
            )
        return True
