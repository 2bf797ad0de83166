"""Finds and removes stored work that a sweep does not name."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from settled.store.files import DRAFT_PREFIX, is_intact
from settled.store.folders import Folders
from settled.store.store import DAMAGED_SUFFIX, Store


@dataclass
class Unused:
    other_models: list[Path] = field(default_factory=list)
    chunks: dict[str, int] = field(default_factory=dict)  # the most samples stored of each
    segments: list[Path] = field(default_factory=list)  # those that hold such chunks
    event_files: list[Path] = field(default_factory=list)
    arrays: list[Path] = field(default_factory=list)
    leftovers: list[Path] = field(default_factory=list)


def size_of(paths: list[Path]) -> int:
    files = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
    return sum(file.stat().st_size for file in files if file.is_file())


def find_unused(folders: Folders, store: Store, keys: set[str], arrays: Collection[str]) -> Unused:
    """`keys` are those of the chunks to keep, and `arrays` the names of the arrays' files."""
    unused = Unused([path for path in folders.models.glob("*") if path not in store.homes])
    needed = set()
    for path in store.segments:
        if not is_intact(path):
            unused.leftovers.append(path)
            continue
        records = store.read(path)
        for record in records:
            if record.key in keys:
                needed |= store.files_of(record)
            else:
                unused.chunks[record.key] = max(
                    unused.chunks.get(record.key, 0), record.state.samples
                )
        if any(record.key not in keys for record in records):
            unused.segments.append(path)
    events = (path for home in store.homes for path in home.glob("events/*.parquet"))
    unused.event_files = [path for path in events if path not in needed]
    unused.arrays = [path for path in folders.arrays.glob("*.npy") if path.name not in arrays]
    inner = (folders.arrays, *(path for home in store.homes for path in home.glob("*/")))
    for folder in (folders.outdir, folders.store, folders.receipts, folders.failures, *inner):
        unused.leftovers += [*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"*{DAMAGED_SUFFIX}")]
    return unused


def remove_unused(store: Store, unused: Unused, keys: set[str]) -> None:
    """A segment's other chunks are written anew before it goes, so a kill loses nothing."""
    for path in unused.segments:
        if kept := [record for record in store.read(path) if record.key in keys]:
            store.write(kept)
        path.unlink()
    for path in (*unused.event_files, *unused.arrays, *unused.leftovers):
        path.unlink(missing_ok=True)
    for path in unused.other_models:
        shutil.rmtree(path)
