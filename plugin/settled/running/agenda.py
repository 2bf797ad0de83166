"""A sweep's plan, and which of its steps a results folder still lacks. Nothing is written here."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from settled.checks.pilot.once import is_piloted
from settled.engines.gpus.devices import gpus_to_use
from settled.hashing import hash_json
from settled.plan.jobs import Job
from settled.plugins import blaming_plugins
from settled.results.tables.sources import contributors_of
from settled.running.planned import study_members
from settled.spec.points.values import Value
from settled.store.blobs.checksums import is_intact
from settled.store.bookkeeping.plan_file import current_plan, open_plan, pack_plan
from settled.store.bookkeeping.receipts import finished_under
from settled.store.bookkeeping.seals import REPORT_SEAL, TABLES_SEAL, tables_are_stale
from settled.store.folders import Folders
from settled.studies.resolved import Sweep
from settled.versions import VERSION


@dataclass(frozen=True)
class Agenda:
    """What is done names the plan that it was done under. The rest is None."""

    sweep: Sweep
    plan: Path
    plan_content: bytes
    jobs: dict[str, Path | None]
    tables: Path | None
    report: Path | None
    replaces_tables: bool  # the folder has tables of another config

    @property
    def unfinished(self) -> list[str]:
        return [job for job, plan in self.jobs.items() if plan is None]

    def threads(self, cores: int) -> int:
        """Of each job, on this machine."""
        if (wanted := self.sweep.config.execution.threads) != "auto":
            return wanted
        if not self.sweep.model.can_use_a_gpu:
            return cores
        sharers = cores if gpus_to_use(self.sweep.backend) else len(self.unfinished)
        return max(1, cores // (sharers or 1))


def _local_devices(sweep: Sweep) -> int:
    """On which the jobs take turns. To the CPython engine, all the cores together are one."""
    return len(gpus_to_use(sweep.backend)) if sweep.model.can_use_a_gpu else 1


def _is_sound(plan: Path) -> bool:
    return plan.is_file() and is_intact(plan)


def _earlier_jobs(folders: Folders, packing: list[object]) -> Iterator[Job]:
    path = current_plan(folders)
    if path and _is_sound(path) and (plan := open_plan(path)).read("packing") == packing:
        yield from (Job.from_json(job, plan.read(job)) for job in plan.read("jobs"))


def _static_points(sweep: Sweep) -> list[dict[str, Value]]:
    """The values of one point for each kernel."""
    return list({sweep.experiment.flavour(point): point.values for point in sweep.points}.values())


def _tables_key(sweep: Sweep) -> str:
    """A hash of all that the tables depend on."""
    sources = []
    for source in contributors_of(sweep):
        resolved = source.sweep.to_json()
        for key in ("execution", "outdir", "plots"):
            del resolved["config"][key]
        # As text, because the order of the axes decides the order of the rows.
        sources.append([json.dumps(resolved), source.digest, source.folder])
    plugins = list(sweep.experiment.plugin_code.values())
    return hash_json([sources, plugins, sweep.study.identity(), VERSION, is_piloted(sweep)])


@blaming_plugins()
def survey(sweep: Sweep, *, redo: bool = False, locally: bool = True) -> Agenda:
    folders, execution = Folders(sweep.outdir), sweep.config.execution
    packing: list[object] = [sweep.study.work_key, execution.chunks_per_job]
    jobs = sweep.jobs(_earlier_jobs(folders, packing), _local_devices(sweep) if locally else 0)
    tables_key = _tables_key(sweep)
    report_key = hash_json([tables_key, sweep.config.plots.model_dump()])
    members: dict[str, object] = {
        "sweep": sweep.to_json(),
        **study_members(sweep),
        "execution": execution.model_dump() | {"backend": sweep.backend},
        "plots": sweep.config.plots.model_dump(),
        "packing": packing,
        "tables": tables_key,
        "report": report_key,
        "varying": [name for name in sweep.varying if name not in sweep.study.over],
        "static_points": _static_points(sweep),
        "jobs": {job.name: len(job.chunks) for job in jobs},
        **{job.name: job.to_json() for job in jobs},
    }

    @cache
    def kept(plan: Path | None) -> Path | None:
        return plan if plan and not redo and _is_sound(plan) else None

    done = {job.name: kept(finished_under(folders, job.name)) for job in jobs}
    tables = report = None
    if all(done.values()) and kept(current_plan(folders)) and not tables_are_stale(folders):
        tables = kept(TABLES_SEAL.made_under(folders, tables_key))
        report = tables and kept(REPORT_SEAL.made_under(folders, report_key))
    # Another name than the tables' plan, or a run that wants no report would write that again.
    members["report_only"] = bool(tables and not report)
    replaces = TABLES_SEAL.read(folders).get("key") not in (None, tables_key)
    return Agenda(sweep, *pack_plan(folders, members), done, tables, report, replaces)
