"""settled status"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from settled.errors import SettledError
from settled.notes import format_note, note
from settled.plan.jobs import Job
from settled.results.tables.manifest import partial_notice, read_manifest
from settled.results.tables.so_far import estimates_so_far
from settled.results.text.numbers import count, with_interval
from settled.results.text.table import terminal_answer
from settled.results.text.text_table import TextTable
from settled.running.progress.terminal import print_table
from settled.running.progress.watcher import Watcher
from settled.spec.config.overrides import read_config
from settled.spec.config.schema import Config
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.failures import Failure, read_failure
from settled.store.bookkeeping.plan_file import PlanFile, current_plan, open_plan
from settled.store.bookkeeping.receipts import read_receipt
from settled.store.bookkeeping.seals import tables_are_stale
from settled.store.bookkeeping.verdict import KINDS, StoredVerdict, Verdict
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited

_MOST_ROWS = 40


@dataclass(frozen=True)
class _FailedJob:
    job: str
    chunks: list[str]  # those that it left unfinished
    messages: list[str]
    faulty_node: str | None


def _failed_jobs(
    folders: Folders, plan: PlanFile, running: set[str], store: Store
) -> Iterator[_FailedJob]:
    for job in plan.read("jobs"):
        if (failure := read_failure(folders, job)) is None:
            receipt = read_receipt(folders, job)
            failure = Failure(receipt.failures if receipt else [])
        if failure.problems and job not in running:
            chunks = Job.from_json(job, plan.read(job)).chunks
            if left := [str(chunk) for chunk in chunks if not store.finished(chunk)]:
                messages = list(map(str, failure.problems))
                yield _FailedJob(job, left, messages, failure.faulty_node or None)


def _print_failures(failed: list[_FailedJob]) -> None:
    lines = []
    for each in failed:
        others = f" and {len(each.chunks) - 1:,} more" if len(each.chunks) > 1 else ""
        where = f", on {each.faulty_node}" if each.faulty_node else ""
        lines += [f"{each.chunks[0]}{others} (job {each.job}{where})"]
        lines += [indent(message, "  ") for message in each.messages]
    print("\nFailed:", *lines[:_MOST_ROWS], sep="\n")
    if len(lines) > _MOST_ROWS:
        print("… --json gives every failure.")


def _row(estimate: dict[str, Any]) -> list[str]:
    interval = with_interval(estimate["mean"], estimate["ci_low"], estimate["ci_high"])
    kinds = dict.fromkeys(warning["kind"] for warning in estimate["warnings"])
    remarks = ", ".join(["provisional"] * estimate["provisional"] + list(kinds))
    return [estimate["point"], estimate["output"], interval, count(estimate["samples"]), remarks]


def _print_estimates(estimates: Iterator[dict[str, Any]]) -> None:
    arrays: dict[str, None] = {}
    scalars: list[dict[str, Any]] = []
    for each in estimates:
        if each["index"] is not None:
            arrays[f"`{each['output']}`"] = None
            continue
        scalars.append(each)
        if len(scalars) > _MOST_ROWS:
            break
    if rows := [_row(each) for each in scalars[:_MOST_ROWS]]:
        print()
        print_table(TextTable(["point", "output", "estimate", "samples", ""], rows, 0))
    if len(scalars) > _MOST_ROWS:
        print("… --json gives every row.")
    elif arrays:
        print(f"\n--json also gives the items of {', '.join(arrays)}.")
    if any(e["warnings"] for e in scalars):
        print("\n--json gives each warning in full.")
    if any(e["provisional"] for e in scalars):
        print("\nA provisional estimate can be biased: what finishes first is not typical.")


def _stored_verdict(folders: Folders, sweep: Sweep) -> Verdict:
    """The tables have the pilot's warnings too, for a store that has no file of them."""
    stored = StoredVerdict.of(folders, sweep.experiment.key).read()
    if stored == Verdict() and sweep.model.needs_pilot and not tables_are_stale(folders):
        with suppress(SettledError):
            listed = read_manifest(folders.outdir).content.get("warnings", ())
            found = (RowWarning(kind, text) for _, kind, text in listed if kind in KINDS)
            return Verdict(list(dict.fromkeys(found)))
    return stored


def show_status(path: Path, as_json: bool) -> None:
    if path.is_file():
        path = Path(Config.parse(read_config([path]), path).outdir).expanduser()
        note("info", f"this is the latest run in {path}, whatever config it was given.")
    folders = Folders(path)
    folders.read_mark()
    if (plan := current_plan(folders)) is None:
        raise SettledError(f"no sweep has been started in {folders.outdir}.")
    planned = open_plan(plan)
    model_folder = planned.read("setup")["folder"]
    sweep = Sweep.from_json(planned.read("sweep"), model_folder, outdir=str(path))
    store, watcher = Store(folders, sweep.experiment, sweep.stop, own=False), Watcher(folders, plan)
    watcher.count_stored(store.finished)
    verdict = _stored_verdict(folders, sweep)
    for warning in verdict.warnings:
        note("warning", f"{warning}.")
    findings = [RowWarning(fault.kind, fault.text) for fault in verdict.faults] + verdict.warnings
    estimates = estimates_so_far(as_visited(sweep), store, findings)
    snapshot = watcher.look()
    busy = {live.job for live in snapshot.running}
    failed = list(_failed_jobs(folders, planned, busy, store))
    if as_json:
        status = {
            "chunks": snapshot.total,
            "done": snapshot.done,
            "running": [asdict(live) | {"provisional": True} for live in snapshot.running],
            "failed": list(map(asdict, failed)),
            "partial_tables": str(folders.partial.outdir) if folders.has_partial_tables else None,
            "faults": list(map(str, verdict.faults)),
            "estimates": list(estimates),
        }
        print(json.dumps(status))
        return
    failed_chunks = {chunk for each in failed for chunk in each.chunks}
    print(snapshot.headline + (f", {len(failed_chunks):,} failed" if failed else ""))
    if snapshot.running:
        print()
        print_table(snapshot.table(_MOST_ROWS))
        for text in snapshot.warnings[:_MOST_ROWS]:
            print(format_note("warning", text))
    _print_estimates(estimates)
    if sweep.study.over and folders.output("manifest").exists() and not tables_are_stale(folders):
        print()
        print_table(*terminal_answer(folders, read_manifest(path).content, _MOST_ROWS))
    if verdict.faults:
        print("\nThe pilot has proved the model wrong:", *verdict.faults, sep="\n")
    if failed:
        _print_failures(failed)
    if notice := partial_notice(folders):
        print(f"\n{notice}")
