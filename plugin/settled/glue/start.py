"""Makes a results folder ready for a sweep's jobs."""

import json
import uuid
from contextlib import suppress
from pathlib import Path

from settled.aggregate.sources import contributors_of
from settled.engine.cxx import check_syntax
from settled.engine.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.engine.program import Program
from settled.errors import SettledError
from settled.hashing import hash_json
from settled.notes import note
from settled.plan.jobs import Job
from settled.plan.sweep import Sweep
from settled.store.files import write_text
from settled.store.folders import Folders
from settled.store.plan_file import write_plan
from settled.store.receipts import audit
from settled.store.store import Store
from settled.versions import FORMAT, VERSION


def check_model(sweep: Sweep) -> None:
    check_syntax(Program.at(sweep.setup, sweep.points[0]))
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


def _request(path: Path, wanted: str, anew: bool) -> None:
    """Rewrites a rule's input file if the rule has to run again.

    Snakemake's own triggers miss some changes of the config, and all of them without .snakemake/.
    """
    with suppress(OSError, ValueError, KeyError, TypeError):
        if not anew and json.loads(path.read_text())["wanted"] == wanted:
            return
    write_text(path, json.dumps({"format": FORMAT, "wanted": wanted, "request": uuid.uuid4().hex}))


def start(sweep: Sweep, jobs: list[Job]) -> int:
    """Call this with the folder locked. Returns how many jobs have work to look at."""
    folders = Folders(sweep.outdir)
    merged = [contributor.digest for contributor in contributors_of(sweep)]
    folders.mark_format()
    resolved = sweep.to_json()
    write_plan(
        folders,
        {
            "sweep": resolved,
            "setup": sweep.setup.to_json(),
            "execution": sweep.config.execution.model_dump(),
            "varying": sweep.varying,
            "jobs": {job.name: len(job.chunks) for job in jobs},
            **{job.name: job.to_json() for job in jobs},
        },
    )
    store = Store(folders, sweep.setup.key)
    unfinished = [job for job in jobs if not audit(folders, job.name, store.check)]
    for path in [*(folders.receipt(job.name) for job in unfinished), *folders.live.glob("*.json")]:
        path.unlink(missing_ok=True)

    config = {
        key: value
        for key, value in resolved["config"].items()
        if key not in ("execution", "outdir", "plots")
    }
    # As text, because the order of the axes decides the order of the rows.
    tables = hash_json([json.dumps(resolved | {"config": config}), merged, VERSION])
    _request(folders.tables_request, tables, anew=bool(unfinished))
    _request(folders.report_request, hash_json(sweep.config.plots.model_dump()), anew=False)
    return len(unfinished)
