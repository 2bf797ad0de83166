"""A job's declared output: the files that hold its chunks, or what went wrong.

The work itself is undeclared, because Snakemake deletes a job's outputs.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from settled.notes import note
from settled.store.files import write_text
from settled.store.folders import Folders
from settled.versions import FORMAT


def _signature(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def write_receipt(folders: Folders, job: str, files: Iterable[Path], failures: list[str]) -> None:
    listed = {}
    for path in sorted(files):
        if path.exists():  # a neighbouring part of a search may have extended its checkpoint
            listed[str(path.relative_to(folders.store))] = _signature(path)
    write_text(
        folders.receipt(job), json.dumps({"format": FORMAT, "files": listed, "failures": failures})
    )


def _read(folders: Folders, job: str) -> dict[str, Any] | None:
    try:
        receipt = json.loads(folders.receipt(job).read_text())
        return {"files": dict(receipt["files"]), "failures": list(receipt["failures"])}
    except (OSError, ValueError, KeyError, TypeError):
        return None


def failures_of(folders: Folders, job: str) -> list[str]:
    receipt = _read(folders, job)
    return receipt["failures"] if receipt else []


def is_done(folders: Folders, job: str) -> bool:
    receipt = _read(folders, job)
    return receipt is not None and not receipt["failures"]


def audit(folders: Folders, job: str, check: Callable[[Path], bool]) -> bool:
    """Whether the job's results are all there. Only a file that has been touched is read again."""
    receipt = _read(folders, job)
    if receipt is None or receipt["failures"]:
        return False
    for name, signature in receipt["files"].items():
        path = folders.store / name
        if not path.exists():
            note("info", f"{path} is gone; any work that only it held is computed again.")
            return False
        if _signature(path) != signature and not check(path):
            return False
    return True
