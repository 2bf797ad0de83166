"""Refuses an outdir in which a run would delete somebody else's files, or lose its own."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from settled.errors import SettledError
from settled.store.folders import MARK, MODELS, OUTPUTS, REPLACED_FOLDERS, Folders


def _holds_results(folders: Folders) -> bool:
    if {MARK, MODELS}.intersection(folders.blobs.list("")):
        return True
    with suppress(OSError, ValueError, TypeError):  # results whose store has been deleted
        return "numerics" in json.loads(folders.output("manifest").read_text())
    return False


def refuse_nested(outdir: Path, other_outdirs: Collection[Path] = ()) -> None:
    home = outdir.resolve()
    for folder in (home, *home.parents):
        if folder.name in (*REPLACED_FOLDERS, "store") and (
            folder.parent in other_outdirs or _holds_results(Folders(folder.parent))
        ):
            raise SettledError(
                f"outdir: {outdir} lies in {folder}, which belongs to the sweep in {folder.parent} "
                "and would be deleted by it. Choose another outdir."
            )


def refuse_unsafe_outdir(folders: Folders) -> None:
    folders.read_mark()
    refuse_nested(folders.outdir)
    if _holds_results(folders):
        for name in REPLACED_FOLDERS:
            for mark in folders.output(name).rglob(f"store/{MARK}"):
                raise SettledError(
                    f"a run replaces {folders.output(name)}, which holds another sweep's results "
                    f"in {mark.parents[1]}. Move them first."
                )
    elif taken := sorted(name for name in OUTPUTS.values() if (folders.outdir / name).exists()):
        raise SettledError(
            f"outdir: {folders.outdir} already has {', '.join(taken)}, which a run would replace. "
            "Move them, or choose another outdir."
        )
