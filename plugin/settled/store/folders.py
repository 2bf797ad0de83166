"""Where things are in a results folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.versions import refuse_newer

# What the rules write directly into outdir, and replace whole. A user's own rule may write there
# too.
_TABLES = ("summary", "chunks", "runs", "histograms", "quantiles", "convergence")
OUTPUTS = {
    *(f"{name}.parquet" for name in _TABLES),
    "summary.csv",
    "manifest.json",
    "report.html",
    "events",
    "tallies",
    "plots",
}


@dataclass(frozen=True)
class Folders:
    outdir: Path

    @property
    def store(self) -> Path:
        return self.outdir / "store"

    @property
    def models(self) -> Path:
        """Holds a folder of committed work for each model and math mode."""
        return self.store / "models"

    @property
    def receipts(self) -> Path:
        return self.store / "jobs"

    @property
    def mark(self) -> Path:
        return self.store / "format.json"

    @property
    def format1_plan(self) -> Path:
        return self.store / "plan.zip"

    @property
    def live(self) -> Path:
        return self.store / "live"

    @property
    def plan(self) -> Path:
        return self.store / "plan.zip"

    @property
    def tables_request(self) -> Path:
        return self.store / "tables.json"

    @property
    def tables_done(self) -> Path:
        return self.store / "aggregated.json"

    @property
    def report_request(self) -> Path:
        return self.store / "report.json"

    @property
    def logs(self) -> Path:
        return self.outdir / "logs"

    @property
    def manifest(self) -> Path:
        return self.outdir / "manifest.json"

    def receipt(self, job: str) -> Path:
        return self.receipts / f"{job}.json"

    def refuse_foreign_files(self) -> None:
        if self.plan.exists() or self.models.is_dir():
            return
        with suppress(OSError, ValueError):
            if "numerics" in json.loads(self.manifest.read_text()):
                return  # results whose store has been deleted
        if taken := sorted(name for name in OUTPUTS if (self.outdir / name).exists()):
            raise SettledError(
                f"outdir: {self.outdir} already has {', '.join(taken)}, which a run would replace. "
                "Move them, or choose another outdir."
            )

    def read_mark(self) -> dict[str, Any]:
        """The folder's format, and what is known of its work in earlier ones."""
        try:
            mark = dict(json.loads(self.mark.read_text()))
            refuse_newer(int(mark["format"]), self.outdir)
        except (OSError, ValueError, KeyError, TypeError):
            return {}  # each segment has its own version too
        return mark
