"""Where things are in a results folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from settled.store.blobs.blobs import Blobs
from settled.store.blobs.local import LocalFolder
from settled.versions import refuse_newer

TABLES = (
    *("summary", "chunks", "runs", "histograms", "quantiles"),
    *("convergence", "exceedance", "solutions", "chain_means", "failures"),
)
DATASETS = ("events", "tallies")
# What each step writes directly into outdir and replaces whole, by its name in Snakemake.
TABLE_OUTPUTS = {
    TABLES[0]: f"{TABLES[0]}.parquet",
    "csv": f"{TABLES[0]}.csv",
    **{name: f"{name}.parquet" for name in TABLES[1:]},
    **{name: name for name in DATASETS},
    "manifest": "manifest.json",
}
PLUGIN_TABLES = "statistic.*.parquet"  # one for each statistic of another package
REPORT_OUTPUTS = {"html": "report.html", "plots": "plots"}
OUTPUTS = TABLE_OUTPUTS | REPORT_OUTPUTS
REPLACED_FOLDERS = (*DATASETS, "plots")

# The names of the store's blobs.
MARK = "format.json"
MODELS = "models/"  # has a home for the work of each model, math mode and numerics version
SEGMENTS, EVENTS = "segments/", "events/"  # in each home
ARRAYS = "arrays/"  # the large ones that came from memory or from `prepare`
RECEIPTS, FAILURES, LIVE = "jobs/", "failures/", "live/"
PARTIAL = "partial/"  # a results folder of the points that finished, if the latest run failed


def home_of(experiment_key: str) -> str:
    return f"{MODELS}{experiment_key}/"


@dataclass(frozen=True)
class Folders:
    outdir: Path

    @classmethod
    def of_plan(cls, plan: Path) -> "Folders":
        return cls(plan.parents[2])

    @staticmethod
    def is_plan(path: Path) -> bool:
        return path.match("store/plans/plan-*.zip")

    @property
    def store(self) -> Path:
        return self.outdir / "store"

    @cached_property
    def blobs(self) -> Blobs:
        return LocalFolder(self.store)

    @property
    def plans(self) -> Path:
        return self.store / "plans"

    @property
    def receipts(self) -> Path:
        return self.store / RECEIPTS

    @property
    def logs(self) -> Path:
        return self.outdir / "logs"

    @property
    def partial(self) -> "Folders":
        return Folders(self.store / PARTIAL)

    @property
    def has_partial_tables(self) -> bool:
        return self.partial.output("manifest").exists()

    def table(self, name: str) -> Path:
        return self.outdir / f"{name}.parquet"

    def output(self, name: str) -> Path:
        return self.outdir / OUTPUTS[name]

    def receipt(self, job: str) -> Path:
        return self.receipts / f"{job}.json"

    def read_mark(self) -> dict[str, Any]:
        """Refuses a folder of a newer format."""
        mark = self.blobs.read_note(MARK)
        if isinstance(version := mark.get("format"), int):  # each segment has its own too
            refuse_newer(version, self.outdir)
        return mark
