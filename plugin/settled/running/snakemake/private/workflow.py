"""All that settled uses of Snakemake and that Snakemake does not promise to keep.

Each function has an answer for a Snakemake that it no longer fits. None of those gives a wrong
result; the stock executor then runs the jobs.
"""

import base64
import copy
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from settled.notes import note
from settled.running.jobs.task import Task

P = ParamSpec("P")
T = TypeVar("T")

misfits: list[str] = []


def _otherwise(answer: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    def guard(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def guarded(*arguments: P.args, **options: P.kwargs) -> T:
            try:
                return function(*arguments, **options)
            except (AttributeError, ImportError, TypeError) as error:
                if not misfits:
                    note(
                        "warning",
                        f"this version of Snakemake is not one that settled knows ({error}). Jobs "
                        "run under the stock executor, which starts each one more slowly.",
                    )
                misfits.append(function.__name__)
                return answer  # type: ignore[no-any-return]

        return guarded

    return guard


class ConfigSources(NamedTuple):
    files: dict[Path, dict[str, Any]]  # in order, each as Snakemake read it
    overrides: dict[str, Any]
    override_texts: list[str]


@_otherwise(None)
def config_sources(workflow: Any) -> ConfigSources | None:
    from snakemake.common.configfile import load_configfile

    settings = workflow.config_settings
    given = [Path(path) for path in settings.configfiles]
    paths = [path for path in map(Path, workflow.configfiles) if path not in given] + given
    files = {path: load_configfile(path) for path in paths}
    return ConfigSources(files, dict(settings.config or {}), list(settings.config_args or ()))


@_otherwise(False)
def has_prefix(workflow: Any) -> bool:
    return bool(workflow.modifier.path_modifier.modify("x") != "x")


@_otherwise(None)
def output_matcher(workflow: Any) -> Callable[[str, bool], bool] | None:
    """Tells whether some rule makes a path; with True, as a directory."""
    outputs = [(o.match, o.is_directory) for rule in workflow.rules for o in rule.output]
    return lambda path, whole: any(match(path) for match, is_dir in outputs if is_dir or not whole)


@_otherwise(False)
def lift_rule_filter(workflow: Any, needed: list[str], suffix: str, undo: ExitStack) -> bool:
    """Lets in the next rules, if a `use rule` that lists its rules leaves any of these out."""
    if all(map(workflow.modifier.avail_rulename, needed)):
        return False
    lifted = copy.copy(workflow.modifier)
    lifted.rule_whitelist = lifted.rule_exclude_list = lifted.ruleinfo_overwrite = None
    lifted.resolved_rulename_modifier = lambda name: f"{name}_{suffix}"
    lifted.parent_modifier = workflow.modifier_stack[0]
    workflow.modifier_stack.append(lifted)
    undo.callback(workflow.modifier_stack.pop)
    return True


@_otherwise(None)
def restore_plan_input(proxy: Any, plan: Callable[[Any], object]) -> None:
    """A user's `with: input:` replaces all inputs, and a job cannot do without its plan."""
    if proxy.rule.input.get("plan") is None:
        proxy.rule.set_input(plan=plan)


@_otherwise(None)
def prepared_task(workflow: Any, job: Any) -> Task | None:
    """None for another's job, and for one that has been given its own environment."""
    if misfits or job.is_group() or not (step := job.params.get("settled_step")):
        return None
    rule = job.rule
    if rule.conda_env or rule.container_img or rule.env_modules or rule.benchmark or job.is_shadow:
        return None
    task = Task.of_rule(step, str(job.input.plan), str(job.output[0]), str(job.log[0]), job.threads)
    workflow.async_run(job.prepare())
    return task


def sampling_task(job: Any) -> Task | None:
    """None unless the job is one of a sweep's `simulate` jobs."""
    if job.is_group() or job.params.get("settled_step") != "simulate":
        return None
    plan, receipt, log = map(str, (job.input.plan, job.output[0], job.log[0]))
    return Task.of_rule("simulate", plan, receipt, log, job.threads)


def extend_executor(workflow: Any, base: type) -> None:
    """Puts a class in front of the executor, which Snakemake makes once it has its first jobs."""
    with suppress(AttributeError, TypeError):
        plugin = workflow.executor_plugin
        if issubclass(plugin.executor, RemoteExecutor) and not issubclass(plugin.executor, base):
            plugin.executor = type(plugin.executor.__name__, (base, plugin.executor), {})


def has_retries(job: Any) -> bool:
    return bool(job.attempt <= getattr(job, "restart_times", sys.maxsize))


def use_up_retries(job: Any) -> None:
    # Setting `attempt` would change the resources that the scheduler is about to take back.
    with suppress(AttributeError):
        job._attempt = job.restart_times + 1


def excluded_nodes(slurm_executor: Any) -> set[str]:
    """The set that the plugin gives to sbatch as --exclude."""
    nodes: set[str] = getattr(slurm_executor, "_failed_nodes", set())
    return nodes


def read_sbatch_answers(number_in: Callable[[str], str | None]) -> None:
    """Shows sbatch's whole answer to a function, which may give the job's number."""
    with suppress(AttributeError, KeyError):
        plugin: Any = sys.modules["snakemake_executor_plugin_slurm"]
        own = plugin.validate_or_get_slurm_job_id
        plugin.validate_or_get_slurm_job_id = lambda guess, answer: own(
            number_in(answer) or guess, answer
        )


def record_params_without_pandas() -> None:
    """Snakemake would import it to ask whether a parameter is a table. None of our rules' is."""
    with suppress(AttributeError, ImportError):
        from snakemake.persistence import PersistenceBase

        PersistenceBase._serialize_param_pandas = PersistenceBase._serialize_param_builtin


def lift_default_rate_limit(workflow: Any) -> None:
    """It is meant for clusters, and costs a thread and a further round of scheduling a job."""
    with suppress(AttributeError):
        scheduler = workflow.scheduler
        if (scheduler.job_rate_limiter.max_jobs, scheduler.job_rate_limiter.timespan) == (100, 1):
            scheduler.resources["_job_count"] = sys.maxsize
            scheduler.job_rate_limiter = None


def cancel_scheduler_timers() -> None:
    """After its last job, Snakemake would wait out a second of its rate limiter."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "JobScheduler" in repr(thread.function):
            thread.cancel()


def clear_dead_run(workflow: Any, is_ours: Callable[[Path], bool], killed: bool) -> None:
    """Removes Snakemake's locks on our files, and its marks that they are incomplete.

    A lock that only reads them may be another workflow's, unless our last run was `killed`.
    """
    _clear_files(is_ours, killed)
    with suppress(AttributeError, ImportError, TypeError):
        settings = workflow.workflow_settings
        if settings.persistence_backend.name == "DB":
            _clear_database(settings.persistence_backend_db_url, is_ours, killed)


def _clear_database(url: str | None, is_ours: Callable[[Path], bool], killed: bool) -> None:
    from snakemake.persistence.db import DbPersistence, MetadataRecordORM, Session, select

    database = DbPersistence(db_url=url)
    marked = select(MetadataRecordORM.target).filter_by(
        namespace=database.namespace, incomplete=True
    )
    with Session(database.engine) as session:
        incomplete = session.scalars(marked).all()
    for path in incomplete:
        if is_ours(Path(path)):
            database._unmark_incomplete(path)
    locks = database._read_locks()
    if any(is_ours(Path(path)) for kind, path in locks if killed or kind == "output"):
        database.cleanup_locks()  # all, as at the end of any run: they do not name their holder
    database.engine.dispose()


def _clear_files(is_ours: Callable[[Path], bool], killed: bool) -> None:
    locks, marks = Path(".snakemake/locks"), Path(".snakemake/incomplete")
    for lock in list(locks.glob("*.lock" if killed else "*.output.lock")):
        with suppress(OSError):
            if any(is_ours(Path(line)) for line in lock.read_text().splitlines()):
                for twin in locks.glob(lock.name.split(".")[0] + ".*.lock"):
                    twin.unlink()
    for mark in list(marks.rglob("*")):
        # A mark's name is its output's path in base64, cut into folders that start with @.
        encoded = "".join(mark.relative_to(marks).parts).replace("@", "")
        with suppress(ValueError, OSError):
            if is_ours(Path(base64.urlsafe_b64decode(encoded).decode())):
                mark.unlink()
