"""The plan as jobs read it: a zip file, so that a job need not parse the whole sweep."""

import json
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.store.files import drafting
from settled.store.folders import Folders


def write_plan(folders: Folders, members: dict[str, Any]) -> None:
    with drafting(folders.store) as draft:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in members.items():
                archive.writestr(f"{name}.json", json.dumps(content))
        draft.replace(folders.plan)


class PlanFile:
    """One version of the plan. It stays the same even if a new run replaces the file."""

    def __init__(self, path: Path) -> None:
        self._archive = zipfile.ZipFile(path)

    def read(self, member: str) -> Any:
        try:
            return json.loads(self._archive.read(f"{member}.json"))
        except KeyError:
            raise SettledError(
                f"job {member} is no longer planned: the config has changed since it was submitted."
            ) from None


@lru_cache(maxsize=8)
def _open(path: Path, version: tuple[int, int]) -> PlanFile:
    return PlanFile(path)


def open_plan(folders: Folders) -> PlanFile:
    try:
        status = folders.plan.stat()
        return _open(folders.plan.absolute(), (status.st_ino, status.st_mtime_ns))
    except (OSError, zipfile.BadZipFile):
        raise SettledError(
            f"no sweep has been started in {folders.outdir}: it has no readable store/plan.zip."
        ) from None
