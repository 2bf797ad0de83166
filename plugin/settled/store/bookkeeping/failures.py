"""Why a job's last attempt failed. Snakemake deletes a failed job's receipt, and leaves this."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from settled.errors import SettledError
from settled.store.files import write_text
from settled.store.folders import Folders


class Failure(NamedTuple):
    messages: list[str]
    faulty_node: str = ""  # the machine, if the fault is its own and not a chunk's


def record_failure(folders: Folders, job: str, failure: Failure) -> None:
    with suppress(SettledError):  # the disk may be what has failed
        write_text(folders.failures / f"{job}.json", json.dumps(failure._asdict()))


def read_failure(folders: Folders, job: str) -> Failure | None:
    try:
        return Failure(**json.loads((folders.failures / f"{job}.json").read_text()))
    except (OSError, ValueError, TypeError):
        return None


def forget_failure(folders: Folders, job: str) -> None:
    with suppress(OSError):
        (folders.failures / f"{job}.json").unlink()


def forget_other_failures(folders: Folders, jobs: Collection[str]) -> None:
    for path in folders.failures.glob("*.json"):
        if path.stem not in jobs:
            path.unlink(missing_ok=True)
