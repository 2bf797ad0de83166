"""Finds and removes stored work that a sweep does not name."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from settled.store.files import DRAFT_PREFIX, is_intact
from settled.store.folders import Folders
from settled.store.segment import read_segment, write_segment
from settled.store.store import DAMAGED_SUFFIX, Store


@dataclass
class Unused:
    other_models: list[Path] = field(default_factory=list)
    chunks: dict[str, int] = field(default_factory=dict)  # the most samples stored of each
    segments: list[Path] = field(default_factory=list)  # those that hold such chunks
    event_files: list[Path] = field(default_factory=list)
    leftovers: list[Path] = field(default_factory=list)


def size_of(paths: list[Path]) -> int:
    files = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
    return sum(file.stat().st_size for file in files if file.is_file())


def find_unused(folders: Folders, model_key: str, keys: set[str], jobs: set[str]) -> Unused:
    store = Store(folders, model_key)
    unused = Unused(
        other_models=[path for path in folders.models.glob("*") if path.name != model_key]
    )
    needed_events = set()
    for path in sorted(store.segments.glob("*.parquet")):
        if not is_intact(path):
            unused.leftovers.append(path)
            continue
        records = read_segment(path)
        for record in records:
            if record.key in keys:
                needed_events |= {part.file for part in record.events}
            else:
                unused.chunks[record.key] = max(
                    unused.chunks.get(record.key, 0), record.state.samples
                )
        if any(record.key not in keys for record in records):
            unused.segments.append(path)
    unused.event_files = [
        path for path in store.events.glob("*.parquet") if path.name not in needed_events
    ]
    for folder in (folders.outdir, folders.store, folders.receipts, store.segments, store.events):
        unused.leftovers += [*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"*{DAMAGED_SUFFIX}")]
    of_jobs = [*folders.receipts.glob("*.json"), *folders.logs.glob("simulate/*.log")]
    unused.leftovers += [path for path in of_jobs if path.stem not in jobs]
    return unused


def remove_unused(unused: Unused, keys: set[str]) -> None:
    """A segment's other chunks are written anew before it goes, so a kill loses nothing."""
    for path in unused.segments:
        if kept := [record for record in read_segment(path) if record.key in keys]:
            write_segment(path.parent, kept)
        path.unlink()
    for path in (*unused.event_files, *unused.leftovers):
        path.unlink(missing_ok=True)
    for path in unused.other_models:
        shutil.rmtree(path)
