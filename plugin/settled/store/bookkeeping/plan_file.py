"""A plan on disk: a zip file, so that a job need not parse the whole sweep.

It is named by its checksum and never changes. current.json names the one that a run last took up.
"""

import hashlib
import io
import json
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from settled.errors import NodeFault, SettledError
from settled.store.blobs.checksums import CHECKSUM_DIGITS
from settled.store.bookkeeping.failures import forget_other_failures
from settled.store.bookkeeping.stored_sweep import as_found_in
from settled.store.files import drafting, signature
from settled.store.folders import LIVE, PARTIAL, Folders
from settled.store.migrations.sweeps import FORMAT1_PLAN

_CURRENT = "current.json"


def pack_plan(folders: Folders, members: dict[str, Any]) -> tuple[Path, bytes]:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            undated = zipfile.ZipInfo(f"{name}.json")
            archive.writestr(undated, json.dumps(content), zipfile.ZIP_DEFLATED, compresslevel=1)
    checksum = hashlib.sha256(buffer.getvalue()).hexdigest()[:CHECKSUM_DIGITS]
    return folders.plans / f"plan-{checksum}.zip", buffer.getvalue()


class PlanFile:
    def __init__(self, path: Path) -> None:
        self._path, self._archive = path, zipfile.ZipFile(path)

    def read(self, member: str) -> Any:
        try:
            content = json.loads(self._archive.read(f"{member}.json"))
        except KeyError:
            raise SettledError(
                f"job {member} is no longer planned: the config has changed since it was submitted."
            ) from None
        if member in ("sweep", "setup"):
            return as_found_in(Folders.of_plan(self._path), content)
        return content


@lru_cache(maxsize=8)
def _open(path: Path, *version: int) -> PlanFile:
    return PlanFile(path)


def open_plan(path: Path) -> PlanFile:
    try:
        return _open(path.absolute(), *signature(path))
    except (OSError, zipfile.BadZipFile) as error:
        kind = NodeFault if isinstance(error, OSError) else SettledError
        raise kind(f"the plan {path} cannot be read. Run the sweep again.") from None


def current_plan(folders: Folders) -> Path | None:
    if name := folders.blobs.read_note(_CURRENT).get("plan"):
        return folders.plans / str(name)
    return path if (path := folders.blobs.read(FORMAT1_PLAN)).exists() else None


def take_up_plan(path: Path, content: bytes) -> None:
    """The first step of every run that has work to do."""
    folders = Folders.of_plan(path)
    with drafting(folders.plans) as draft:
        draft.write_bytes(content)
        draft.replace(path)
        folders.blobs.write_note(_CURRENT, {"plan": path.name})
        for outdated in (FORMAT1_PLAN, PARTIAL, *folders.blobs.list(LIVE, ".json")):
            folders.blobs.delete(outdated)
        forget_other_failures(folders, open_plan(path).read("jobs"))
