"""What a call of Snakemake is for. It is known once the jobs are being worked out."""

from typing import Any, NamedTuple

from snakemake_interface_executor_plugins.settings import ExecMode


class Intent(NamedTuple):
    executes: bool = False  # not a dry run, a report, a graph or the like
    touches: bool = False
    locally: bool = True


def intent_of(workflow: Any) -> Intent:
    if workflow.executor_plugin is None:
        return Intent()
    how = workflow.executor_plugin.common_settings
    return Intent(not (how.dryrun_exec or how.touch_exec), how.touch_exec, how.local_exec)


def is_head(workflow: Any) -> bool:
    """False in a process that Snakemake has started for one job, which reads the head's plan."""
    return bool(workflow.workflow_settings.exec_mode == ExecMode.DEFAULT)


def is_on_a_node(workflow: Any) -> bool:
    return bool(workflow.workflow_settings.exec_mode == ExecMode.REMOTE)
