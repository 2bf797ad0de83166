"""Where things are in a results folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from settled.versions import refuse_newer

TABLES = (
    *("summary", "chunks", "runs", "histograms", "quantiles"),
    *("convergence", "exceedance", "solutions", "chain_means"),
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
REPORT_OUTPUTS = {"html": "report.html", "plots": "plots"}
OUTPUTS = TABLE_OUTPUTS | REPORT_OUTPUTS
REPLACED_FOLDERS = (*DATASETS, "plots")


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

    @property
    def models(self) -> Path:
        """Holds a folder of committed work for each model, math mode and numerics version."""
        return self.store / "models"

    @property
    def arrays(self) -> Path:
        """Holds the large arrays that came from memory or from `prepare`."""
        return self.store / "arrays"

    @property
    def plans(self) -> Path:
        return self.store / "plans"

    @property
    def receipts(self) -> Path:
        return self.store / "jobs"

    @property
    def failures(self) -> Path:
        return self.store / "failures"

    @property
    def live(self) -> Path:
        return self.store / "live"

    @property
    def mark(self) -> Path:
        return self.store / "format.json"

    @property
    def format1_plan(self) -> Path:
        return self.store / "plan.zip"

    @property
    def logs(self) -> Path:
        return self.outdir / "logs"

    def output(self, name: str) -> Path:
        return self.outdir / OUTPUTS[name]

    def receipt(self, job: str) -> Path:
        return self.receipts / f"{job}.json"

    def read_mark(self) -> dict[str, Any]:
        """The folder's format, and what is known of its work in earlier ones."""
        try:
            mark = dict(json.loads(self.mark.read_text()))
            refuse_newer(int(mark["format"]), self.outdir)
        except (OSError, ValueError, KeyError, TypeError):
            return {}  # each segment has its own version too
        return mark
