"""All that the rules need to know of a sweep, worked out while the Snakefile is read."""

import os
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from settled.config.schema import Config
from settled.engine.devices import gpus_to_use
from settled.errors import SettledError
from settled.glue.config_source import config_of
from settled.glue.invocation import executes_jobs, runs_jobs_here
from settled.glue.recovery import recover_from_kill
from settled.notes import RELAY_VARIABLE, note
from settled.store.folders import OUTPUTS, Folders
from settled.store.locks import lock_folder
from settled.store.requests import key_in


@dataclass
class Rules:
    workflow: Any
    config: Config
    jobs: list[str] = field(default_factory=list)
    unfinished: int = 0
    python: str = sys.executable

    @property
    def folders(self) -> Folders:
        return Folders(Path(self.config.outdir).expanduser())

    def path(self, name: str) -> str:
        return str(self.folders.outdir / name)

    @property
    def outputs(self) -> list[str]:
        return [self.path(name) for name in sorted(OUTPUTS)]

    @property
    def receipt(self) -> str:
        return str(self.folders.receipt("{job}"))

    @property
    def receipts(self) -> list[str]:
        return [str(self.folders.receipt(job)) for job in self.jobs]

    def request(self, name: str) -> list[str]:
        """Absent in a dry run of a new sweep, which writes nothing."""
        path = {"tables": self.folders.tables_request, "report": self.folders.report_request}[name]
        return [str(path)] if path.exists() else []

    def threads(self, _wildcards: object) -> int:
        """A function, because the executor is not known until the jobs are."""
        return self._threads

    @cached_property
    def _threads(self) -> int:
        execution = self.config.execution
        if execution.threads != "auto":
            return execution.threads
        cores = self.workflow.resource_settings.cores or 1
        if self.workflow.remote_exec:
            return int(cores)
        if not self.workflow.local_exec:
            return 1
        return 1 if gpus_to_use(execution.backend) else max(1, cores // max(1, self.unfinished))

    def on_failure(self) -> str:
        return "defer" if self.workflow.remote_exec else "fail"


# A module's Snakefile is read once for each `use rule`.
_prepared: dict[Path, tuple[Any, Rules]] = {}


def _prepare(workflow: Any, given: dict[str, Any]) -> Rules:
    content, place = config_of(workflow, given)
    rules = Rules(workflow, Config.parse(content, place))
    if not workflow.is_main_process:
        return rules  # a cluster job reads the plan that the main process wrote

    if workflow.modifier.path_modifier.modify("x") != "x":
        raise SettledError(
            "a module's `prefix` cannot move a sweep; set `outdir` in its config instead."
        )
    home = rules.folders.outdir.resolve()
    if home in _prepared and _prepared[home][1].workflow is workflow:
        if _prepared[home][0] != content:
            raise SettledError(
                f"two sweeps of this workflow write to {rules.config.outdir}; give each its "
                "own outdir."
            )
        return _prepared[home][1]

    from settled.glue.start import announce_backend, check_model, start, tables_key
    from settled.plan.jobs import plan_jobs
    from settled.plan.sweep import resolve

    sweep = resolve(content, place)
    jobs = plan_jobs(sweep)
    rules.jobs = [job.name for job in jobs]
    rules.folders.read_mark()
    if executes_jobs(workflow):
        rules.folders.refuse_foreign_files()
        check_model(sweep)
        lock_folder(rules.folders)
        recover_from_kill(rules.folders)
        rules.unfinished = start(sweep, jobs)
        if rules.unfinished and runs_jobs_here():
            announce_backend(sweep.config.execution.backend)
        note("outdir", str(home))
    elif key_in(rules.folders.tables_done) not in (None, tables_key(sweep)):
        note(
            "info",
            f"the config has changed, so a real run writes the tables in {sweep.outdir} again.",
        )
    _prepared[home] = (content, rules)
    return rules


def prepare(workflow: Any, config: dict[str, Any]) -> Rules:
    try:
        return _prepare(workflow, config)
    except SettledError as error:
        if os.environ.get(RELAY_VARIABLE):
            note("error", str(error))
        raise WorkflowError(str(error)) from None
