"""Keeps tables from being used once the pilot has proved their model wrong."""

from pathlib import Path

from settled.errors import SettledError
from settled.results.tables.manifest import Manifest
from settled.store.bookkeeping.verdict import StoredVerdict, has_faults
from settled.store.folders import Folders
from settled.studies.resolved import Sweep


def refuse_disproved(manifest: Manifest, folder: Path, place: object) -> None:
    """They may be from before the proof: from another release, or a run without the pilot."""
    entries = (manifest.content, *manifest.content["merged"])
    homes = [Folders(folder / entry.get("folder", ".")) for entry in entries]
    if not any(map(has_faults, homes)):
        return
    for source in manifest.sources:
        sweep = Sweep.from_json(source.sweep)
        points = {point.key for point in (*sweep.points, *(c.point for c in sweep.chunks))}
        for home in homes:
            for fault in StoredVerdict.of(home, sweep.experiment.key).read().proved:
                if fault.point in points:
                    raise SettledError(f"{place} has results that the pilot proved wrong. {fault}")
