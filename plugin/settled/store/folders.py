"""Where things are in a results folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from settled.store.files import write_text
from settled.versions import FORMAT, refuse_newer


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
    def live(self) -> Path:
        return self.store / "live"

    @property
    def plan(self) -> Path:
        return self.store / "plan.zip"

    @property
    def tables_request(self) -> Path:
        return self.store / "tables.json"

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

    def refuse_newer_format(self) -> None:
        try:
            found = int(json.loads((self.store / "format.json").read_text())["format"])
        except (OSError, ValueError, KeyError, TypeError):
            return  # each segment has its own version too
        refuse_newer(found, self.outdir)

    def mark_format(self) -> None:
        self.refuse_newer_format()
        write_text(self.store / "format.json", json.dumps({"format": FORMAT}))
