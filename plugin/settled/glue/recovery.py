"""Clears what a killed Snakemake left in .snakemake/ about a results folder that we now hold."""

import base64
import shutil
from contextlib import suppress
from pathlib import Path

from settled.store.folders import OUTPUTS, Folders

_LOCKS, _INCOMPLETE = Path(".snakemake/locks"), Path(".snakemake/incomplete")


def _is_ours(folders: Folders, path: Path) -> bool:
    return path.parent == folders.receipts or (
        path.parent == folders.outdir and path.name in OUTPUTS
    )


def _remove_locks(folders: Folders) -> None:
    for lock in list(_LOCKS.glob("*.lock")):
        if lock.exists() and any(
            _is_ours(folders, Path(line)) for line in lock.read_text().splitlines()
        ):
            for twin in _LOCKS.glob(lock.name.split(".")[0] + ".*.lock"):
                twin.unlink(missing_ok=True)


def _remove_incomplete(folders: Folders) -> None:
    for marker in [path for path in _INCOMPLETE.rglob("*") if path.is_file()]:
        # A marker's name is its output's path in base64, cut into folders that start with @.
        encoded = "".join(marker.relative_to(_INCOMPLETE).parts).replace("@", "")
        with suppress(ValueError):
            output = Path(base64.urlsafe_b64decode(encoded).decode())
            if not _is_ours(folders, output):
                continue
            if output.is_dir():
                shutil.rmtree(output)
            elif output.parent != folders.receipts:  # a receipt is whole or absent
                output.unlink(missing_ok=True)
            marker.unlink(missing_ok=True)


def recover_from_kill(folders: Folders) -> None:
    _remove_locks(folders)
    _remove_incomplete(folders)
