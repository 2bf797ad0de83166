"""Finds and removes stored work that a sweep does not name."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from settled.store.blobs.checksums import DAMAGED_SUFFIX, is_intact
from settled.store.files import DRAFT_PREFIX
from settled.store.folders import ARRAYS, EVENTS, FAILURES, MODELS, RECEIPTS, SEGMENTS, Folders
from settled.store.store import Store


@dataclass
class Unused:
    other_models: list[str]
    chunks: dict[str, int] = field(default_factory=dict)  # the most samples stored of each
    segments: list[str] = field(default_factory=list)  # those that hold such chunks
    event_files: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    debris: list[str] = field(default_factory=list)  # drafts and damaged files
    local_files: list[Path] = field(default_factory=list)  # plans, logs and the like


def find_unused(folders: Folders, store: Store, keys: set[str], arrays: Collection[str]) -> Unused:
    """`keys` are those of the chunks to keep, and `arrays` the names of the arrays' files."""
    blobs, needed = store.blobs, {ARRAYS + file for file in arrays}
    unused = Unused([home for home in blobs.list(MODELS) if home not in store.homes])
    for segment in store.segments:
        if not is_intact(blobs.read(segment)):
            unused.debris.append(segment)
            continue
        records = store.read(segment)
        for record in records:
            if record.key in keys:
                needed |= store.files_of(record)
            else:
                unused.chunks[record.key] = max(
                    unused.chunks.get(record.key, 0), record.state.samples
                )
        if any(record.key not in keys for record in records):
            unused.segments.append(segment)
    events = (name for home in store.homes for name in blobs.list(home + EVENTS, ".parquet"))
    unused.event_files = [name for name in events if name not in needed]
    unused.arrays = [name for name in blobs.list(ARRAYS, ".npy") if name not in needed]
    inner = (home + folder for home in store.homes for folder in (SEGMENTS, EVENTS))
    for folder in ("", RECEIPTS, FAILURES, ARRAYS, *inner):
        for name in blobs.list(folder):
            if name.startswith(folder + DRAFT_PREFIX) or name.endswith(DAMAGED_SUFFIX):
                unused.debris.append(name)
    unused.local_files = list(folders.outdir.glob(f"{DRAFT_PREFIX}*"))
    return unused


def remove_unused(store: Store, unused: Unused, keys: set[str]) -> None:
    """A segment's other chunks are written anew before it goes, so a kill loses nothing."""
    for segment in unused.segments:
        if kept := [record for record in store.read(segment) if record.key in keys]:
            store.write(kept)
        store.blobs.delete(segment)
    for name in (*unused.event_files, *unused.arrays, *unused.debris, *unused.other_models):
        store.blobs.delete(name)
    for path in unused.local_files:
        path.unlink(missing_ok=True)
