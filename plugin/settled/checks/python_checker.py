"""Holds a translated model to what its function does in CPython."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from settled.checks.checker import Checker
from settled.checks.crosscheck.once import THOROUGH, crosscheck
from settled.checks.python_replay import PythonReplayer
from settled.engines.gpus.devices import gpus_to_use
from settled.engines.native.compiling.cxx import build_library
from settled.engines.native.compiling.program import Program
from settled.spec.points.chunk import Chunk


class PythonChecker(Checker):
    def check_meaning(self, cores: int = 0) -> None:
        crosscheck(self.sweep, meanwhile=partial(self._build_ahead, cores) if cores else None)

    def check_thoroughly(self) -> list[str]:
        return ["meaning: the kernel and CPython agree"] * crosscheck(self.sweep, THOROUGH)

    def replayer(self, chunk: Chunk) -> PythonReplayer:
        return PythonReplayer(self.sweep.experiment, chunk)

    def _build_ahead(self, cores: int, chunks: list[Chunk]) -> None:
        """The first jobs then find their kernels in the cache. They report any error."""
        if not gpus_to_use(self.sweep.config.execution.backend):
            programs = [Program.at(self.sweep.experiment, chunk.point) for chunk in chunks[:cores]]
            with ThreadPoolExecutor(cores) as threads:
                for program in programs:
                    threads.submit(build_library, program, "release")
