"""Why a job's last attempt failed. Snakemake deletes a failed job's receipt, and leaves this."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from settled.errors import Problem, SettledError
from settled.store.folders import FAILURES, Folders


class Failure(NamedTuple):
    problems: list[Problem]
    faulty_node: str = ""  # the machine, if the fault is its own and not a chunk's


def _name(job: str) -> str:
    return f"{FAILURES}{job}.json"


def record_failure(folders: Folders, job: str, failure: Failure) -> None:
    messages = [problem.to_json() for problem in failure.problems]
    with suppress(SettledError):  # the disk may be what has failed
        folders.blobs.write_note(
            _name(job), {"messages": messages, "faulty_node": failure.faulty_node}
        )


def read_failure(folders: Folders, job: str) -> Failure | None:
    with suppress(KeyError, TypeError):
        content = folders.blobs.read_note(_name(job))
        return Failure([*map(Problem.from_json, content["messages"])], content["faulty_node"])
    return None


def forget_failure(folders: Folders, job: str) -> None:
    with suppress(OSError):
        folders.blobs.delete(_name(job))


def forget_other_failures(folders: Folders, jobs: Collection[str]) -> None:
    for name in set(folders.blobs.list(FAILURES, ".json")) - set(map(_name, jobs)):
        folders.blobs.delete(name)
