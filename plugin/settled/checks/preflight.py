"""What is found out before any job starts."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from settled.engines.gpus.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.engines.native.compiling.cxx import build_library
from settled.engines.native.compiling.program import Program
from settled.engines.native.compiling.soundness import check_code
from settled.errors import SettledError
from settled.frontends.cpp.sources import mentions
from settled.machine import usable_cores
from settled.notes import note
from settled.spec.model import Flavour
from settled.spec.points.chunk import Chunk
from settled.studies.resolved import Sweep

_SLOW_DRAWS = {
    "double normals": r"\bnormal\s*<\s*double\b",
    "gamma draws": r"[.>]\s*gamma\s*\(",
    "Poisson draws": r"[.>]\s*poisson\s*\(",
}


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


def _points_can_drift_apart(sweep: Sweep) -> bool:
    """Under numerics 1, whether common streams come to be shared by a strand's samples."""
    layout = sweep.experiment.layout
    shared = layout.tile_samples(sweep.stop.end - 1) > layout.tile_strands
    return sweep.config.common_random_numbers and len(sweep.points) > 1 and shared


def advise_numerics(sweep: Sweep) -> None:
    """For a run that has samples to draw."""
    experiment, sources = sweep.experiment, sweep.model.sources
    if experiment.numerics != 1 or experiment.layout.replicates:
        return
    if _points_can_drift_apart(sweep):
        note(
            "warning",
            "under numerics 1, `common_random_numbers` keeps the points in step only while their "
            "samples use equally many draws; otherwise they drift apart in a long run. "
            "`numerics: 2` keeps them in step, and draws the sweep anew.",
        )
    wide = not experiment.declaration.kind.cooperative and any(
        experiment.sampling(point).wide
        for point in {experiment.kind_of(point): point for point in sweep.points}.values()
    )
    causes = ["array outputs"] * wide
    causes += [name for name, pattern in _SLOW_DRAWS.items() if mentions(sources, pattern)]
    if causes:
        note(
            "advice",
            f"`numerics: 2` would run this model much faster on a GPU, because of its "
            f"{' and '.join(causes)}. It gives other bits, so it draws the sweep anew.",
        )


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
