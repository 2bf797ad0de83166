"""Makes a results folder ready for a sweep's jobs."""

import json

from settled.aggregate.sources import contributors_of
from settled.engine.cxx import check_code
from settled.engine.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.engine.program import Program
from settled.errors import SettledError
from settled.hashing import hash_json
from settled.notes import note
from settled.plan.jobs import Job
from settled.plan.sweep import Sweep
from settled.store.files import write_text
from settled.store.folders import Folders
from settled.store.format1 import known_folders
from settled.store.plan_file import write_plan
from settled.store.receipts import audit
from settled.store.requests import key_in, write_key
from settled.store.store import Store
from settled.versions import FORMAT, VERSION


def check_model(sweep: Sweep) -> None:
    check_code(Program.at(sweep.setup, sweep.points[0]))
    for warning in sweep.model.draw_order_warnings():
        note("warning", warning)


def announce_backend(backend: str) -> None:
    """For jobs that run on this machine."""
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
    elif backend == "auto" and not present:
        note("info", "backend: cpu, because no NVIDIA GPU is visible.")


def tables_key(sweep: Sweep) -> str:
    """A hash of all that the tables depend on."""
    resolved = sweep.to_json()
    for key in ("execution", "outdir", "plots"):
        del resolved["config"][key]
    merged = [contributor.digest for contributor in contributors_of(sweep)]
    # As text, because the order of the axes decides the order of the rows.
    return hash_json([json.dumps(resolved), merged, VERSION])


def start(sweep: Sweep, jobs: list[Job]) -> int:
    """Call this with the folder locked. Returns how many jobs have work to look at."""
    folders = Folders(sweep.outdir)
    tables = tables_key(sweep)
    write_text(
        folders.mark, json.dumps({"format": FORMAT, "format1": known_folders(folders, sweep.setup)})
    )
    write_plan(
        folders,
        {
            "sweep": sweep.to_json(),
            "tables": tables,
            "setup": sweep.setup.to_json(),
            "execution": sweep.config.execution.model_dump(),
            "varying": sweep.varying,
            "jobs": {job.name: len(job.chunks) for job in jobs},
            **{job.name: job.to_json() for job in jobs},
        },
    )
    store = Store(folders, sweep.setup)
    unfinished = [job for job in jobs if not audit(folders, job.name, store._is_intact)]
    for path in [*(folders.receipt(job.name) for job in unfinished), *folders.live.glob("*.json")]:
        path.unlink(missing_ok=True)

    if unfinished or {key_in(folders.tables_request), key_in(folders.tables_done)} != {tables}:
        folders.tables_done.unlink(missing_ok=True)
        write_key(folders.tables_request, tables)
    if key_in(folders.report_request) != (plots := hash_json(sweep.config.plots.model_dump())):
        write_key(folders.report_request, plots)
    return len(unfinished)
