"""The process that writes the tables and the report. It runs no model code.

It has nothing to commit, so a signal or the end of its parent ends it at once.
"""

import gc
import importlib
from pathlib import Path

import pyarrow as pa

from settled.checks.pilot.once import pilot_warnings
from settled.errors import Problem
from settled.imports import collect_seldom
from settled.notes import note
from settled.plugins import blaming_plugins
from settled.results.tables.partial import aggregate_finished
from settled.results.tables.sources import MissingWork
from settled.results.tables.tables import aggregate
from settled.results.text.table import answer_file, placed_warnings
from settled.running.planned import refuse_other_plugins
from settled.running.remedies import summarised
from settled.running.workers.serving import serve
from settled.running.workers.task import Task
from settled.spec.config.plots import Plots
from settled.store.bookkeeping.plan_file import PlanFile, open_plan
from settled.store.bookkeeping.receipts import read_receipt
from settled.store.bookkeeping.seals import REPORT_SEAL, TABLES_SEAL
from settled.store.folders import Folders
from settled.studies.resolved import Sweep


def _sweep_of(plan: PlanFile, folders: Folders) -> Sweep:
    content = plan.read("sweep")
    sweep = Sweep.from_json(content, plan.read("setup")["folder"], outdir=str(folders.outdir))
    refuse_other_plugins(plan, sweep.experiment)
    return sweep


@blaming_plugins()
def _write_tables(path: Path) -> None:
    folders, plan = Folders.of_plan(path), open_plan(path)
    receipts = filter(None, (read_receipt(folders, job) for job in plan.read("jobs")))
    if failures := [failure for receipt in receipts for failure in receipt.failures]:
        raise summarised(failures)
    sweep = _sweep_of(plan, folders)
    try:
        findings = pilot_warnings(sweep, finished=True)
        manifest = aggregate(sweep, findings)
    except MissingWork:
        # The next survey finds which receipts name the lost files.
        note("damage", "stored work was lost after its job had finished.")
        raise
    TABLES_SEAL.write(path)
    for kind, ((text, place), *others) in placed_warnings(folders.outdir, manifest.content).items():
        if all(finding.kind != kind for finding in findings):
            more = f", and {len(others)} more in {answer_file(manifest.content)}" * bool(others)
            note("warning", f"{kind}: {text}{f' ({place})' * bool(place)}{more}.")


@blaming_plugins()
def _write_partial_tables(path: Path) -> None:
    sweep = _sweep_of(open_plan(path), Folders.of_plan(path))
    aggregate_finished(sweep, pilot_warnings(sweep, finished=True))


def _draw_report(path: Path, folders: Folders, crashed: list[str]) -> bool:
    from settled.results.report.page import write_report

    wishes = Plots.parse(open_plan(path).read("plots"), "the plan")
    return write_report(folders.outdir, wishes, *crashed)


class Writer:
    def warm(self, plots: bool) -> None:
        importlib.import_module("settled.results.report.page")
        if plots:
            importlib.import_module("settled.results.plots.plots").warm_up()
        gc.freeze()  # or every full collection goes through the libraries' objects

    def rest(self) -> None:
        gc.collect()
        pa.default_memory_pool().release_unused()

    def run(self, task: Task, crashed: list[str]) -> list[Problem]:
        path = Path(task.plan)
        folders = Folders.of_plan(path)
        match task.step:
            case "aggregate":
                _write_tables(path)
            case "partial-tables":
                _write_partial_tables(path)
            case "partial-report":
                _draw_report(path, folders.partial, crashed)
            case "report":
                REPORT_SEAL.remove(folders)
                if _draw_report(path, folders, crashed):  # or else the next run tries again
                    REPORT_SEAL.write(path)
        return []


if __name__ == "__main__":
    collect_seldom()
    serve(lambda *_: Writer())
