"""How Snakemake was called. It tells a Snakefile this only after the file has been read."""

import inspect
from typing import Any

_READ_ONLY_FLAGS = (
    "dryrun",
    "lint",
    "report",
    "dag",
    "rulegraph",
    "filegraph",
    "d3dag",
    "summary",
    "detailed_summary",
    "list_rules",
    "list_target_rules",
    "list_changes",
    "list_input_changes",
    "list_params_changes",
    "list_untracked",
    "containerize",
    "unlock",
    "delete_all_output",
)


def command_line() -> dict[str, Any]:
    """Snakemake's parsed arguments; none if it was called from Python."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "args_to_api":
        frame = frame.f_back
    return vars(frame.f_locals["args"]) if frame else {}


def executes_jobs(workflow: Any) -> bool:
    """False for a dry run, a report, a lint and the like, which must change nothing."""
    arguments = command_line()
    read_only = any(arguments.get(flag) for flag in _READ_ONLY_FLAGS)
    return not (
        read_only or arguments.get("executor") == "dryrun" or workflow.output_settings.dryrun
    )


def runs_jobs_here() -> bool:
    return command_line().get("executor", "unknown") in (None, "local", "settled")
