"""What is checked between a resolved sweep and its first job, with or without Snakemake."""

from settled.checks.checker import checker_of
from settled.checks.earlier_numerics import refuse_passing_over_work
from settled.checks.pilot.once import start_pilot
from settled.engines.gpus.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.errors import SettledError
from settled.notes import note
from settled.running.agenda import Agenda
from settled.store.bookkeeping.ownership import refuse_unsafe_outdir
from settled.store.folders import Folders
from settled.studies.resolved import Sweep


def check_before_writing(sweep: Sweep) -> None:
    refuse_unsafe_outdir(Folders(sweep.outdir))
    refuse_passing_over_work(sweep)
    checker_of(sweep).check_code()


def check_before_jobs(agenda: Agenda, cores: int, *, piloted: bool = False) -> None:
    """`cores` are those of this machine that the jobs will use. A cluster's jobs use none."""
    checker_of(agenda.sweep).check_meaning(cores if agenda.unfinished else 0)
    if agenda.unfinished and not piloted:
        start_pilot(agenda.sweep)
    if agenda.unfinished and cores:
        _announce_backend(agenda.sweep.backend)


def _announce_backend(backend: str) -> None:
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
