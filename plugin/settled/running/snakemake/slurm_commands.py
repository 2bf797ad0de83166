"""Asks Slurm about jobs, and cancels them. A job's number means something only on its cluster.

`clusters` is a value of Slurm's --clusters: a name, several with commas, `all`, or empty for
the default one.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import Any, NamedTuple

_COMMAND_SECONDS = 60
EVERY_CLUSTER = "all"
FORGOTTEN = "FORGOTTEN"  # our own word, for a job that squeue does not list
MAY_BE_THE_NODE = {"BOOT_FAIL", "FAILED", "NODE_FAIL"}
_STOPPED = {"CANCELLED", "DEADLINE", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
_ENDED = {"COMPLETED", FORGOTTEN} | _STOPPED | MAY_BE_THE_NODE


class Listing(NamedTuple):
    state: str = FORGOTTEN
    node: str = ""

    @property
    def ended(self) -> bool:
        return self.state in _ENDED


def clusters_asked_for(job: Any) -> str:
    """Where sbatch may send one of Snakemake's jobs."""
    extra = str(job.resources.get("slurm_extra") or "")
    options = re.findall(r"(?<![\w-])(?:-M\s*|--clusters?[=\s]+)['\"]?([\w.,-]+)", extra)
    resources = map(job.resources.get, ("cluster", "clusters", "slurm_cluster"))
    variables = map(os.environ.get, ("SBATCH_CLUSTERS", "SLURM_CLUSTERS"))
    by_priority = [*options[-1:], *resources, ",".join(filter(None, variables))]
    return str(next(filter(None, by_priority), ""))


def _call(command: list[str], clusters: str, name: str) -> str | None:
    """None if it fails, which says nothing of the jobs."""
    # A user's defaults for these commands may hide jobs.
    defaults = ("SQUEUE_", "SCANCEL_")
    try:
        return subprocess.run(
            command + [f"--clusters={clusters}"] * bool(clusters) + [f"--name={name}"] * bool(name),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
            timeout=_COMMAND_SECONDS,
            env={key: text for key, text in os.environ.items() if not key.startswith(defaults)},
            start_new_session=True,  # a second Ctrl-C must not end scancel
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def _where_ambiguous(clusters: str, name: str) -> str:
    """On several clusters, the user's other jobs may have the same numbers."""
    return name * ("," in clusters or clusters == EVERY_CLUSTER)


def _listings(answer: str) -> dict[str, Listing]:
    rows = (line.split("|") for line in answer.splitlines() if "|" in line)
    # sacct says who cancelled a job after its state.
    found = [(number, Listing(state.partition(" ")[0], *rest[:1])) for number, state, *rest in rows]
    return dict(sorted(found, key=lambda each: not each[1].ended))  # of two, the live one counts


def queued(clusters: str, name: str) -> dict[str, Listing] | None:
    """By number, or None if squeue does not answer. `name` is that of all jobs of this run."""
    command = ["squeue", "--noheader", "--all", "--array", "--states=all", "--format=%i|%T|%N"]
    answer = _call([*command, f"--user={os.getuid()}"], clusters, _where_ambiguous(clusters, name))
    return None if answer is None else _listings(answer)


def seen_anywhere(name: str) -> dict[str, Listing]:
    """On any cluster. Both commands fail on a site without accounting, which has only one."""
    command = ["sacct", "--noheader", "--allocations", "--parsable2", "--format=JobID,State"]
    accounted = _listings(_call(command, EVERY_CLUSTER, name) or "")
    return accounted | (queued(EVERY_CLUSTER, name) or {})


def cancel(clusters: str, name: str, numbers: Sequence[str] = ()) -> bool:
    """Those jobs, or else all that have this name."""
    name = _where_ambiguous(clusters, name) if numbers else name
    return _call(["scancel", *numbers], clusters, name) is not None
