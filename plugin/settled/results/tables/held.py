"""A result table as it was at one moment: in memory if it is small, or else watched for change."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import LocalFileSystem

from settled.errors import SettledError
from settled.hashing import hash_file
from settled.store.bookkeeping.seals import TABLES_SEAL, files_in
from settled.store.files import signature
from settled.store.folders import DATASETS, PLUGIN_TABLES, TABLES, Folders

MOST_HELD_BYTES = 32 << 20


def identity_of(path: Path) -> list[int] | None:
    with suppress(OSError):
        return [path.stat().st_ino, *signature(path)]
    return None


class HeldTable:
    def __init__(self, output: Path, sealed: dict[Path, str]) -> None:
        """`sealed` has the checksum of each of its files, or is empty if they are not known."""
        self._output, self._sealed = output, sealed
        self._seen = self._identities()
        self._contents: dict[Path, bytes] | None = None
        with suppress(OSError):
            if sum(path.stat().st_size for path in self._seen) <= MOST_HELD_BYTES:
                self._contents = {path: path.read_bytes() for path in self._seen}

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """As an Arrow dataset."""
        self._refuse_replaced()
        if not self._seen or not self._matches_seal():
            raise self._damaged()
        parquet = ds.ParquetFileFormat()
        try:
            parts = [
                parquet.make_fragment(pa.py_buffer(self._contents[path]))
                if self._contents
                else parquet.make_fragment(str(path), LocalFileSystem())
                for path in self._seen
            ]
            yield ds.FileSystemDataset(parts, parts[0].physical_schema, parquet)
        except (OSError, pa.ArrowInvalid):
            self._refuse_replaced()
            if self._contents and self._sealed:
                raise  # the files are sound, so the question is at fault
            raise self._damaged() from None
        self._refuse_replaced()

    def _identities(self) -> dict[Path, list[int] | None]:
        return {
            path: identity_of(path) for path in files_in(self._output) if path.suffix == ".parquet"
        }

    def _matches_seal(self) -> bool:
        if self._contents is None or not self._sealed:
            return not self._sealed or self._sealed.keys() == self._seen.keys()
        found = {path: hashlib.sha256(data).hexdigest() for path, data in self._contents.items()}
        return found == self._sealed

    def _refuse_replaced(self) -> None:
        if self._contents is not None or (now := self._identities()) == self._seen:
            return
        with suppress(OSError):
            if self._sealed and {path: hash_file(path) for path in now} == self._sealed:
                self._seen = now  # written again, and the same
                return
        raise SettledError(
            f"{self._output} has been replaced by a later run, and was too large to keep in "
            "memory. Run the earlier config again, which reuses its stored work, or give each "
            "sweep its own outdir."
        )

    def _damaged(self) -> SettledError:
        return SettledError(
            f"{self._output} is missing or damaged. Run the sweep again, which writes it anew from "
            "the store and draws nothing."
        )


def hold_tables(folders: Folders) -> dict[str, HeldTable]:
    files = TABLES_SEAL.read(folders).get("files", {})
    sealed = {folders.outdir / name: checksum for name, (checksum, *_) in files.items()}
    outputs = {name: folders.output(name) for name in (*TABLES, *DATASETS)}
    further = {*folders.outdir.glob(PLUGIN_TABLES), *(p for p in sealed if p.match(PLUGIN_TABLES))}
    outputs |= {path.stem: path for path in further}
    return {
        name: HeldTable(output, {p: c for p, c in sealed.items() if p.is_relative_to(output)})
        for name, output in outputs.items()
    }
