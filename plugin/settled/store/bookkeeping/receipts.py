"""A job's declared output: the files that hold its chunks, or what went wrong.

The work itself is undeclared, because Snakemake deletes a job's outputs.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from settled.errors import Problem
from settled.notes import note
from settled.store.blobs.checksums import is_intact
from settled.store.folders import RECEIPTS, Folders
from settled.versions import FORMAT


class Receipt(NamedTuple):
    plan: str  # the name of the plan under which the job ran
    files: dict[str, list[int]]  # the size and time of each blob, by its name
    failures: list[Problem]


def write_receipt(plan: Path, job: str, files: Iterable[str], failures: list[Problem]) -> None:
    folders, listed = Folders.of_plan(plan), {}
    for name in sorted(files):
        with suppress(FileNotFoundError):  # a neighbouring part of a search may have extended it
            listed[name] = folders.blobs.signature(name)
    problems = [failure.to_json() for failure in failures]
    content = {"format": FORMAT, "plan": plan.name, "files": listed, "failures": problems}
    folders.blobs.write_note(f"{RECEIPTS}{job}.json", content)


def read_receipt(folders: Folders, job: str) -> Receipt | None:
    try:
        content = folders.blobs.read_note(f"{RECEIPTS}{job}.json")
        failures = [Problem.from_json(each) for each in content["failures"]]
        return Receipt(content.get("plan", ""), dict(content["files"]), failures)
    except (ValueError, KeyError, TypeError):
        return None


def finished_under(folders: Folders, job: str) -> Path | None:
    """The job's plan, if its work is all there. Only a file that has been touched is read again."""
    receipt = read_receipt(folders, job)
    if receipt is None or receipt.failures:
        return None
    blobs = folders.blobs
    for name, recorded in receipt.files.items():
        try:
            if blobs.signature(name) != recorded and not is_intact(blobs.read(name)):
                return None
        except FileNotFoundError:
            gone = blobs.place(name)
            note("info", f"{gone} is gone; any work that only it held is computed again.")
            return None
    return folders.plans / receipt.plan
