"""settled clean"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import typer
from rich.filesize import decimal

from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.results.tables.manifest import read_manifest
from settled.results.text.numbers import count
from settled.running.agenda import Agenda, survey
from settled.spec.points.arrays import Arrays
from settled.store.blobs.blobs import Blobs
from settled.store.bookkeeping.live import read_live
from settled.store.bookkeeping.locks import lock_folder
from settled.store.bookkeeping.plan_file import current_plan, open_plan
from settled.store.bookkeeping.seals import TABLES_SEAL
from settled.store.cleaning import Unused, find_unused, remove_unused
from settled.store.files import writing_to
from settled.store.folders import Folders, home_of
from settled.store.store import Store
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited


def _describe(unused: Unused, blobs: Blobs) -> list[str]:
    lines = [
        f"all work of another model, math mode or input, in {blobs.place(home)} "
        f"({decimal(blobs.size(home))})"
        for home in unused.other_models
    ]
    if unused.chunks:
        lines.append(
            f"{len(unused.chunks):,} chunks whose point or seed has left the config "
            f"({count(sum(unused.chunks.values()))} samples)"
        )
    leftovers = [
        *map(blobs.size, unused.debris),
        *(path.stat().st_size for path in unused.local_files),
    ]
    for sizes, what in (
        ([*map(blobs.size, unused.event_files)], "event files that no remaining chunk uses"),
        ([*map(blobs.size, unused.arrays)], "arrays that no remaining point uses"),
        (leftovers, "old plans, receipts, logs, drafts and damaged files"),
    ):
        if sizes:
            lines.append(f"{len(sizes):,} {what} ({decimal(sum(sizes))})")
    return lines


def _plan_of_tables(folders: Folders) -> Path | None:
    name = TABLES_SEAL.read(folders).get("plan")
    return folders.plans / str(name) if name else None


def _outdated_notes(folders: Folders, agenda: Agenda) -> list[Path]:
    plans = agenda.plan, current_plan(folders), agenda.tables, agenda.report, *agenda.jobs.values()
    needed = {*agenda.jobs, *(plan.stem for plan in (*plans, _plan_of_tables(folders)) if plan)}
    found = [*folders.plans.glob("*"), *folders.receipts.glob("*.json")]
    found += [*folders.logs.glob("plan/*.log"), *folders.logs.glob("simulate/*.log")]
    return [path for path in found if path.stem not in needed]


def _array_files(folders: Folders, sweep: Sweep) -> set[str]:
    """With those of the last plan and the last tables, which can still be verified and replayed."""
    known = [sweep.experiment.arrays.known]
    with suppress(SettledError):
        known.append(read_manifest(folders.outdir).content["inputs"])
    with suppress(SettledError):
        if plan := current_plan(folders):
            known.append(open_plan(plan).read("sweep")["inputs"])
    return {file for each in known for file in Arrays(each).held.files.values()}


def _remedied_homes(folders: Folders) -> Iterator[str]:
    """Of the last run and the last tables, if in CPython: a remedy may lead this config there."""
    for path in filter(None, [current_plan(folders), _plan_of_tables(folders)]):
        with suppress(SettledError):
            experiment = Experiment.from_json(open_plan(path).read("setup"))
            if experiment.model.engine == "python":
                yield home_of(experiment.key)


def clean_store(sweep: Sweep, yes: bool, dry_run: bool) -> None:
    folders = Folders(sweep.outdir)
    if not folders.store.is_dir():
        raise SettledError(f"{folders.outdir} has no stored work.")
    folders.read_mark()
    with lock_folder(folders):
        if read_live(folders):
            raise SettledError(
                f"jobs are still writing to {folders.outdir}; `settled status` shows them."
            )
        keys = {chunk.key for chunk in as_visited(sweep).chunks}
        store = Store(folders, sweep.experiment, sweep.stop)
        unused = find_unused(folders, store, keys, _array_files(folders, sweep))
        kept = set(_remedied_homes(folders))
        unused.other_models = [home for home in unused.other_models if home not in kept]
        unused.local_files += _outdated_notes(folders, survey(sweep))
        if not (lines := _describe(unused, folders.blobs)):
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
