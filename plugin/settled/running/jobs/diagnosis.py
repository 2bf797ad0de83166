"""Says why a chunk has failed, and whether CPython would get past that."""

from settled.engines.engine import CodeFault
from settled.errors import ChunkError, Problem
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk


class Diagnosis:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._shared: set[object] = set()  # with CPython. A pack may have thousands that are alike

    def of(self, chunk: Chunk, error: ChunkError) -> Problem:
        message, fallback = (
            f"the chunk {chunk} failed: {error.message}",
            self._experiment.model.fallback,
        )
        if isinstance(error, CodeFault) and fallback and self._is_only_compiled(chunk, error):
            return Problem(f"{message} Only compiled code has this fault.", fallback)
        return Problem(message, error.remedy)

    def _is_only_compiled(self, chunk: Chunk, fault: CodeFault) -> bool:
        from settled.checks.second_opinion import passes_in_cpython  # slow to import

        if fault.sample is None:
            return True
        if (kind := (self._experiment.flavour(chunk.point), fault.check)) in self._shared:
            return False
        self._shared.add(kind)
        return passes_in_cpython(self._experiment, chunk, fault.sample)
