"""The command of the aggregate rule."""

import sys
from pathlib import Path

from settled.aggregate.manifest import read_manifest
from settled.aggregate.sources import MissingWork
from settled.aggregate.tables import aggregate
from settled.errors import SettledError
from settled.glue.step import run_step
from settled.notes import note
from settled.plan.sweep import Sweep
from settled.report.table import warning_groups
from settled.store.folders import Folders
from settled.store.plan_file import open_plan
from settled.store.receipts import failures_of
from settled.store.requests import write_key

_MOST_FAILURES_SHOWN = 10


def main(outdir: Path) -> None:
    folders = Folders(outdir)
    plan = open_plan(folders)
    jobs = list(plan.read("jobs"))
    failures = list(dict.fromkeys(failure for job in jobs for failure in failures_of(folders, job)))
    if failures:
        more = [f"and {len(failures) - _MOST_FAILURES_SHOWN} more."] * (
            len(failures) > _MOST_FAILURES_SHOWN
        )
        raise SettledError("\n".join(failures[:_MOST_FAILURES_SHOWN] + more))
    try:
        aggregate(Sweep.from_json(plan.read("sweep"), outdir=str(outdir)))
    except MissingWork:
        # The next run's audit finds which receipts name the lost files.
        note("damage", "stored work was lost after its job had finished.")
        raise
    write_key(folders.tables_done, plan.read("tables"))
    for kind, texts in warning_groups(outdir, read_manifest(outdir).content).items():
        others = f", and {len(texts) - 1} more in summary.csv" if len(texts) > 1 else ""
        note("warning", f"{kind}: {texts[0]}{others}.")


sys.exit(run_step(main))
