"""What the tables and the report were made from, and their files' checksums."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.hashing import hash_file
from settled.notes import note
from settled.store.bookkeeping.plan_file import current_plan, open_plan
from settled.store.files import signature
from settled.store.folders import PLUGIN_TABLES, REPORT_OUTPUTS, TABLE_OUTPUTS, Folders
from settled.versions import FORMAT

_ALWAYS_READ_BYTES = 32 << 20  # a larger file is trusted while its size and time are unchanged


def files_in(output: Path) -> list[Path]:
    """Without the hidden ones, which are drafts or Snakemake's."""
    return sorted(filter(Path.is_file, output.glob("[!.]*") if output.is_dir() else [output]))


@dataclass(frozen=True)
class Seal:
    member: str  # of a plan: the key of all that the files depend on
    file: str
    outputs: Collection[str]
    patterns: Collection[str] = ()  # of files that only some sweeps have

    def read(self, folders: Folders) -> dict[str, Any]:
        return folders.blobs.read_note(self.file)

    def remove(self, folders: Folders) -> None:
        folders.blobs.delete(self.file)

    def write(self, plan: Path) -> None:
        folders, key = Folders.of_plan(plan), open_plan(plan).read(self.member)
        files = {name: [hash_file(path), *signature(path)] for name, path in self._files(folders)}
        content = {"format": FORMAT, "key": key, "plan": plan.name, "files": files}
        folders.blobs.write_note(self.file, content)

    def made_under(self, folders: Folders, key: str) -> Path | None:
        """The plan that the files come from, if they are the wanted ones and are undamaged."""
        content, present = self.read(folders), dict(self._files(folders))
        if content.get("key") != key:
            return None
        files = content.get("files", {})
        whole = present.keys() == files.keys()
        whole &= all(folders.output(name).exists() for name in self.outputs)
        for name in sorted(files.keys() & present.keys()):
            checksum, *recorded = files[name]
            trusted = recorded[0] > _ALWAYS_READ_BYTES and signature(present[name]) == recorded
            if not trusted and hash_file(present[name]) != checksum:
                note("warning", f"{present[name]} is damaged or edited; a run writes it again.")
                whole = False
        return folders.plans / str(content["plan"]) if whole else None

    def _files(self, folders: Folders) -> Iterator[tuple[str, Path]]:
        further = (path for pattern in self.patterns for path in folders.outdir.glob(pattern))
        for output in (*map(folders.output, self.outputs), *further):
            for path in files_in(output):
                yield str(path.relative_to(folders.outdir)), path


TABLES_SEAL = Seal("tables", "aggregated.json", TABLE_OUTPUTS, [PLUGIN_TABLES])
REPORT_SEAL = Seal("report", "reported.json", REPORT_OUTPUTS)


def tables_are_stale(folders: Folders) -> bool:
    """Whether the latest run has asked for other tables than those in the folder."""
    try:
        plan = current_plan(folders)
        return bool(plan and open_plan(plan).read("tables") != TABLES_SEAL.read(folders).get("key"))
    except SettledError:
        return False
