"""settled clean"""

import os
import sys

import typer
from rich.filesize import decimal

from settled.errors import SettledError
from settled.plan.jobs import plan_jobs
from settled.plan.sweep import Sweep
from settled.report.numbers import count
from settled.store.cleaning import Unused, find_unused, remove_unused, size_of
from settled.store.files import writing_to
from settled.store.folders import Folders
from settled.store.live import read_live
from settled.store.locks import lock_folder
from settled.store.store import Store


def _describe(unused: Unused) -> list[str]:
    lines = [
        f"all work of another model or math mode, in {path} ({decimal(size_of([path]))})"
        for path in unused.other_models
    ]
    if unused.chunks:
        lines.append(
            f"{len(unused.chunks):,} chunks whose point or seed has left the config "
            f"({count(sum(unused.chunks.values()))} samples)"
        )
    for paths, what in (
        (unused.event_files, "event files that no remaining chunk uses"),
        (unused.leftovers, "old receipts, logs, drafts and damaged files"),
    ):
        if paths:
            lines.append(f"{len(paths):,} {what} ({decimal(size_of(paths))})")
    return lines


def clean_store(sweep: Sweep, yes: bool, dry_run: bool) -> None:
    folders = Folders(sweep.outdir)
    if not folders.store.is_dir():
        raise SettledError(f"{folders.outdir} has no stored work.")
    folders.read_mark()
    lock = lock_folder(folders)
    try:
        if read_live(folders):
            raise SettledError(
                f"jobs are still writing to {folders.outdir}; `settled status` shows them."
            )
        keys = {chunk.key for chunk in sweep.chunks}
        store = Store(folders, sweep.setup)
        unused = find_unused(folders, store, keys, {job.name for job in plan_jobs(sweep)})
        if not (lines := _describe(unused)):
            print("Nothing to remove.")
            return
        print("This config does not name:", *lines, sep="\n  ")
        if dry_run:
            return
        if not yes and not sys.stdin.isatty():
            raise SettledError(
                "nothing was removed, because there is no terminal to ask on. Add --yes."
            )
        if yes or typer.confirm("Remove them?"):
            with writing_to(folders.store):
                remove_unused(store, unused, keys)
            print("Removed.")
    finally:
        os.close(lock)
