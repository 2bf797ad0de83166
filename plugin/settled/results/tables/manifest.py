"""manifest.json: what was computed, from what, and the digest of the result."""

import json
import platform
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from settled import versions
from settled.calls.conditions.facts import Facts, from_rows, inputs_among, to_rows
from settled.errors import SettledError, counted
from settled.hashing import hash_json
from settled.results.tables.chunk_result import Fingerprint
from settled.spec.text.yaml_text import read_bytes
from settled.store.bookkeeping.stored_sweep import as_found_in
from settled.store.files import write_text
from settled.store.folders import Folders
from settled.versions import FORMAT, VERSION, refuse_newer

FAILED_POINTS = "failed_points"  # only the manifest of partial tables has this key

_MOST_POINTS_NAMED = 5


@dataclass(frozen=True)
class Source:
    """One sweep's share of a result."""

    folder: str  # from the manifest's folder; "." for its own sweep
    sweep: dict[str, Any]  # as Sweep.to_json() gives it
    chunks: list[Fingerprint]
    facts: Facts  # what a function in CPython has read and loaded


@dataclass(frozen=True)
class Manifest:
    content: dict[str, Any]
    home: Path = Path()  # the folder that it lies in

    @property
    def digest(self) -> str:
        return str(self.content["digest"])

    @property
    def sources(self) -> list[Source]:
        return [self._source(entry) for entry in (self.content, *self.content["merged"])]

    @property
    def gaps(self) -> str:
        """Empty if the tables are whole. Otherwise, what they lack."""
        names = [each["point"] for each in self.content.get(FAILED_POINTS, ())]
        shown = names[:_MOST_POINTS_NAMED] + ["…"] * (len(names) > _MOST_POINTS_NAMED)
        return f"{counted(len(names), 'failed point')} ({'; '.join(shown)})" * bool(names)

    def _source(self, entry: dict[str, Any]) -> Source:
        folder = entry.get("folder", ".")
        stored = {key: entry[key] for key in ("config", "inputs", "model")}
        sweep = as_found_in(Folders(self.home / folder), stored) | {"visits": entry.get("visits")}
        chunks = [Fingerprint(*row) for row in entry["chunks"]]
        return Source(folder, sweep, chunks, from_rows(entry.get("conditions", [])))

    def refuse_unknown_numerics(self, place: object) -> None:
        if (found := self.content["numerics"]) not in versions.NUMERICS:
            raise SettledError(
                f"{place} was computed with numerics version {found} (settled "
                f"{self.content['versions']['settled']}), which this release does not have."
            )


def digest_of(chunks: list[Fingerprint]) -> str:
    return hash_json(sorted(chunks))


def _entry(source: Source) -> dict[str, Any]:
    # A manifest is passed around, and a short secret can be found from its hash.
    facts = {it: value for it, value in inputs_among(source.facts).items() if it.kind != "variable"}
    conditions = {"conditions": to_rows(facts)} if facts else {}
    return {**source.sweep, **conditions, "folder": source.folder, "chunks": source.chunks}


def write_manifest(path: Path, sources: list[Source], extras: dict[str, Any]) -> Manifest:
    own, *merged = map(_entry, sources)
    libraries = {name: metadata.version(name) for name in ("snakemake", "numpy", "pyarrow")}
    content = {
        "format": FORMAT,
        "digest": digest_of([chunk for source in sources for chunk in source.chunks]),
        "versions": {"settled": VERSION, "python": platform.python_version(), **libraries},
        **extras,
        "chunk_fields": Fingerprint._fields,
        **own,
        "merged": merged,
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
    return Manifest(content, path.parent)


def read_manifest(path: Path) -> Manifest:
    """From a results folder, or from the file itself."""
    if path.is_dir():
        path = (folders := Folders(path)).output("manifest")
        if not path.exists():
            missing = f"{path.parent} has no manifest.json: no sweep has finished there."
            raise SettledError(f"{missing} {partial_notice(folders)}".rstrip())
    try:
        content = json.loads(read_bytes(path))
        refuse_newer(content["format"], path)
        manifest = Manifest(content, path.parent)
        intact = manifest.digest == digest_of(
            [c for source in manifest.sources for c in source.chunks]
        )
    except (ValueError, KeyError, TypeError):
        raise SettledError(f"{path} is not a settled manifest, or is cut short.") from None
    if not intact:
        raise SettledError(f"{path} has been altered: its chunks do not add up to its digest.")
    return manifest


def partial_notice(folders: Folders) -> str:
    """Empty unless the folder's latest run has left partial tables."""
    if not folders.has_partial_tables:
        return ""
    home = folders.partial.outdir
    return f"Partial tables are in {home}. They lack {read_manifest(home).gaps}."
