"""A job's declared output: the files that hold its chunks, or what went wrong.

The work itself is undeclared, because Snakemake deletes a job's outputs.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from settled.notes import note
from settled.store.files import is_intact, signature, write_text
from settled.store.folders import Folders
from settled.versions import FORMAT


class Receipt(NamedTuple):
    plan: str  # the name of the plan under which the job ran
    files: dict[str, list[int]]  # their signatures, by path from the store
    failures: list[str]


def write_receipt(plan: Path, job: str, files: Iterable[Path], failures: list[str]) -> None:
    folders, listed = Folders.of_plan(plan), {}
    for path in sorted(files):
        with suppress(FileNotFoundError):  # a neighbouring part of a search may have extended it
            listed[str(path.relative_to(folders.store))] = signature(path)
    receipt = Receipt(plan.name, listed, failures)
    write_text(folders.receipt(job), json.dumps({"format": FORMAT, **receipt._asdict()}))


def read_receipt(folders: Folders, job: str) -> Receipt | None:
    try:
        content = json.loads(folders.receipt(job).read_text())
        return Receipt(content.get("plan", ""), dict(content["files"]), list(content["failures"]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def finished_under(folders: Folders, job: str) -> Path | None:
    """The job's plan, if its work is all there. Only a file that has been touched is read again."""
    receipt = read_receipt(folders, job)
    if receipt is None or receipt.failures:
        return None
    for name, recorded in receipt.files.items():
        path = folders.store / name
        if not path.exists():
            note("info", f"{path} is gone; any work that only it held is computed again.")
            return None
        if signature(path) != recorded and not is_intact(path):
            return None
    return folders.plans / receipt.plan
