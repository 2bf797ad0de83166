"""What the Snakefile's rules are made from. Reading them plans nothing and writes nothing.

A step that is done depends on the plan that it was done under, and as an ancient input, so that a
new plan leaves it alone. Any other step depends on the new plan, whose job then runs.
"""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, directory

from settled.errors import SettledError
from settled.notes import RELAY_VARIABLE, note
from settled.running.agenda import Agenda
from settled.running.snakemake import gate
from settled.running.snakemake.aftermath import after_failure
from settled.running.snakemake.config_source import config_of
from settled.running.snakemake.planner import Planner
from settled.running.snakemake.private.dead_runs import clear_dead_run
from settled.running.snakemake.private.executors import extend_executor
from settled.running.snakemake.private.workflow import (
    has_prefix,
    intent_of,
    keep_going_past,
    lift_default_rate_limit,
    lift_rule_filter,
    on_failure,
    release_gpu,
    restore_plan_input,
    role_of,
)
from settled.running.snakemake.resubmission import Resubmitting
from settled.running.snakemake.slurm import WatchingSlurm
from settled.running.snakemake.tasks import task_of
from settled.running.workers.task import Step, log_of
from settled.store.bookkeeping.locks import last_run
from settled.store.bookkeeping.ownership import refuse_nested
from settled.store.bookkeeping.plan_file import current_plan, open_plan
from settled.store.folders import DATASETS, OUTPUTS, TABLE_OUTPUTS, Folders


class Rules:
    def __init__(self, planner: Planner) -> None:
        self.planner, self.gate = planner, planner.gate
        self._workflow, self._folders = planner.workflow, planner.folders
        self._role = role_of(self._workflow)
        self._filter_lifted = self._awaits_failure = self._wants_report = False
        self._simulating: list[Any] = []  # one rule, or one for each `use rule`
        self.outputs = sorted(map(self.path, OUTPUTS))
        self.receipt = str(self._folders.receipt("{job}"))
        self.plan = str(self._folders.plans / "{plan}.zip")

    def command(self, step: Step) -> str:
        python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
        defers = step == "simulate" and self._role.is_on_a_node
        # With exec, a signal reaches the job and not only its shell.
        return (
            f"exec {python} -P -m settled.running.workers.command {'--defer-failures ' * defers}"
            "--plan={input.plan:q} --log={log:q} --threads {threads} --parent $PPID "
            f"-- {step} {{output:q}}"
        )

    def path(self, output: str) -> str:
        return str(self._folders.output(output))

    def log(self, step: Step, name: str = "") -> str:
        return str(log_of(self._folders, step, name))

    def tables(self, **flagged: object) -> dict[str, object]:
        paths = {name: self.path(name) for name in TABLE_OUTPUTS}
        return {**paths, **{name: directory(paths[name]) for name in DATASETS}, **flagged}

    @contextmanager
    def planning_rules(self, checkpoints: Any) -> Iterator[bool]:
        """Whether to define them now. A workflow that lists only the other rules needs them too."""
        with ExitStack() as undo:
            wanted = not self._filter_lifted
            if self.gate.checkpoints is None:
                self.gate.checkpoints = checkpoints
                self._filter_lifted = lift_rule_filter(
                    self._workflow, ["write_settled_plan", gate.RULE], str(len(_prepared)), undo
                )
            yield wanted

    def adopt(self, simulate: Any) -> None:
        self._simulating.append(simulate)
        restore_plan_input(simulate, self.job_plan)

    # The rest are input functions.

    def staged_plan(self, wildcards: Any) -> str:
        """Only the new plan has this file, so Snakemake takes any other as it finds it."""
        return str(self.planner.scratch / f"{wildcards.plan}.zip")

    def made_inputs(self, _wildcards: Any) -> list[Any]:
        if not self._role.is_head:
            return []
        passage, _ = self._look()
        if passage.unfinished:
            raise passage.unfinished
        # Snakemake makes a missing input only for a job that has another reason to run.
        reason = passage.awaited and not intent_of(self._workflow).touches
        return [*passage.inputs, *([self.planner.newer_than_all("waiting")] if reason else [])]

    def receipts(self, _wildcards: Any) -> list[str]:
        agenda = self._agenda()
        return [str(self._folders.receipt(job)) for job in agenda.jobs] if agenda else []

    def job_plan(self, wildcards: Any) -> Any:
        while self._simulating and not self._can_use_a_gpu():
            release_gpu(self._simulating.pop())
        return self._plan_input(lambda agenda: agenda.jobs.get(wildcards.job))

    def tables_plan(self, _wildcards: Any) -> Any:
        return self._plan_input(lambda agenda: agenda.tables)

    def report_plan(self, _wildcards: Any) -> Any:
        self._wants_report = True
        return self._plan_input(lambda agenda: agenda.report)

    def threads(self, _wildcards: Any) -> int:
        wanted, intent = self.planner.config.execution.threads, intent_of(self._workflow)
        if wanted != "auto":
            return wanted
        if self._role.is_on_a_node:
            return intent.cores
        agenda = self._agenda()
        return agenda.threads(intent.cores) if agenda and intent.locally else 1

    def _can_use_a_gpu(self) -> bool:
        """A node works out its job's resources again, and has only the plan to go by."""
        if self._role.is_head:
            return not (agenda := self._agenda()) or agenda.sweep.model.can_use_a_gpu
        plan = current_plan(self._folders)
        return not plan or open_plan(plan).read("study").get("engine") != "python"

    def _agenda(self) -> Agenda | None:
        return self._look()[1] if self._role.is_head else None

    def _look(self) -> tuple[gate.Passage, Agenda | None]:
        found = self.planner.look()
        _fit_executor(self._workflow)
        if intent_of(self._workflow).executes and not self._awaits_failure:
            self._awaits_failure = True
            keep_going_past(self._workflow, _draws_samples)
            on_failure(self._workflow, self._after_failure)
        return found

    def _after_failure(self) -> None:
        if agenda := self.planner.agenda:
            after_failure(agenda, report=self._wants_report)

    def _plan_input(self, done_under: Callable[[Agenda], Path | None]) -> Any:
        if not self._role.is_head:
            return [ancient(str(plan))] if (plan := current_plan(self._folders)) else []
        if (agenda := self._agenda()) is None:
            return []
        return ancient(str(plan)) if (plan := done_under(agenda)) else str(agenda.plan)


def _draws_samples(job: Any) -> bool:
    return bool((task := task_of(job)) and task.step == "simulate")


def _fit_executor(workflow: Any) -> None:
    """From here and not from a profile, so that it holds with every profile."""
    intent = intent_of(workflow)
    on_a_cluster = intent.executes and not intent.locally
    if intent.executor == "settled":
        lift_default_rate_limit(workflow)
    elif on_a_cluster and not workflow.remote_execution_settings.immediate_submit:
        extend_executor(workflow, WatchingSlurm if intent.executor == "slurm" else Resubmitting)


# A module's Snakefile is read once for each `use rule`.
_prepared: dict[Path, Rules] = {}


def _clear_dead_run(workflow: Any, folders: Folders) -> None:
    outputs = set(map(folders.output, OUTPUTS))
    with last_run(folders) as state:
        if state != "alive":
            clear_dead_run(
                workflow,
                lambda path: path in outputs or path.is_relative_to(folders.store),
                state == "killed",
            )


def _prepare(workflow: Any, given: dict[str, Any]) -> Rules:
    for home in [home for home, old in _prepared.items() if old.planner.workflow is not workflow]:
        _prepared.pop(home).planner.release()
    planner = Planner(workflow, *config_of(workflow, given))
    if has_prefix(workflow):
        raise SettledError(
            "a module's `prefix` cannot move a sweep; set `outdir` in its config instead."
        )
    home = planner.folders.outdir.resolve()
    if home not in _prepared:
        _prepared[home] = Rules(planner)
        if role_of(workflow).is_head:
            for rules in _prepared.values():
                refuse_nested(rules.planner.folders.outdir, _prepared)
            _clear_dead_run(workflow, planner.folders)
    elif _prepared[home].planner.content != planner.content:
        raise SettledError(
            f"two sweeps of this workflow write to {planner.config.outdir}; give each its own "
            "outdir."
        )
    return _prepared[home]


def prepare(workflow: Any, config: dict[str, Any]) -> Rules:
    try:
        return _prepare(workflow, config)
    except SettledError as error:
        if os.environ.get(RELAY_VARIABLE):
            note("error", str(error))
        raise WorkflowError(str(error)) from None
