"""What is found out before any job starts."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from settled.engines.gpus.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.engines.native.compiling.cxx import build_library
from settled.engines.native.compiling.program import Program
from settled.engines.native.compiling.soundness import check_code
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.notes import note
from settled.spec.model import Flavour
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep


def check_model(sweep: Sweep) -> None:
    """Compiles it for each value of its static parameters."""
    if sweep.model.is_translated:
        return
    points = {sweep.experiment.flavour(point): point for point in sweep.points}

    def check(flavour: Flavour) -> None:
        try:
            check_code(Program.at(sweep.experiment, points[flavour]))
        except SettledError as error:
            values = points[flavour].describe(name for name, _ in flavour)
            raise SettledError(f"with {values}, {error}" if values else str(error)) from None

    check(next(iter(points)))  # most mistakes are in all of them
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(threads.map(check, list(points)[1:]))


def _build_ahead(sweep: Sweep, cores: int, chunks: list[Chunk]) -> None:
    """The first jobs then find their kernels in the cache. They report any error."""
    if not gpus_to_use(sweep.config.execution.backend):
        programs = [Program.at(sweep.experiment, chunk.point) for chunk in chunks[:cores]]
        with ThreadPoolExecutor(cores) as threads:
            for program in programs:
                threads.submit(build_library, program, "release")


def check_meaning(sweep: Sweep, cores: int = 0) -> None:
    """Compares a translated model with CPython. `cores` are those that its jobs wait to use."""
    if sweep.original:
        from settled.checks.crosscheck.once import crosscheck  # it imports the translator

        crosscheck(sweep, meanwhile=partial(_build_ahead, sweep, cores) if cores else None)


def announce_backend(backend: str) -> None:
    """For jobs that run on this machine."""
    if backend == "cpu":
        return
    present, usable = visible_devices(), gpus_to_use(backend)
    if usable:
        note("info", f"backend: gpu ({len(usable)} visible).")
    elif backend == "gpu":
        missing = (
            f"CuPy is not installed; {INSTALL_HINT}"
            if present
            else "no NVIDIA GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES"
        )
        raise SettledError(f"execution.backend is gpu, but {missing}.")
    elif not present:
        note("info", "backend: cpu, because no NVIDIA GPU is visible.")
