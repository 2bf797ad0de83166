"""Executors and their jobs."""

import sys
from collections.abc import Callable
from typing import Any

from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from settled.running.snakemake.private.misfit import otherwise


@otherwise(False, "jobs run under the stock executor, which starts each one more slowly")
def prepare_to_run_here(workflow: Any, job: Any) -> bool:
    """False for a job that has been given an environment of its own."""
    rule = job.rule
    if rule.conda_env or rule.container_img or rule.env_modules or job.benchmark or job.is_shadow:
        return False
    workflow.async_run(job.prepare())
    return True


@otherwise(None, "a cluster's jobs are watched and submitted again as Snakemake sees fit")
def extend_executor(workflow: Any, base: type) -> None:
    """Puts a class in front of the executor, which Snakemake makes once it has its first jobs."""
    plugin = workflow.executor_plugin
    if issubclass(plugin.executor, RemoteExecutor) and not issubclass(plugin.executor, base):
        plugin.executor = type(plugin.executor.__name__, (base, plugin.executor), {})


_EVERY_RETRY = "a job that gets nowhere uses all of its `retries`"


@otherwise(True, _EVERY_RETRY)
def has_retries(job: Any) -> bool:
    return bool(job.attempt <= job.restart_times)


@otherwise(None, _EVERY_RETRY)
def use_up_retries(job: Any) -> None:
    # Setting `attempt` would change the resources that the scheduler is about to take back.
    job._attempt = job.restart_times + 1


@otherwise(set(), "jobs may be sent to a faulty node again")
def excluded_nodes(slurm_executor: Any) -> set[str]:
    """The set that the plugin gives to sbatch as --exclude."""
    nodes: set[str] = slurm_executor._failed_nodes
    return nodes


@otherwise(None, "a job is looked for only on the clusters that it asked for")
def read_sbatch_answers(number_in: Callable[[str], str | None]) -> None:
    """Shows sbatch's whole answer to a function, which may give the job's number."""
    plugin: Any = sys.modules.get("snakemake_executor_plugin_slurm")
    own = plugin.validate_or_get_slurm_job_id
    plugin.validate_or_get_slurm_job_id = lambda guess, answer: own(
        number_in(answer) or guess, answer
    )
