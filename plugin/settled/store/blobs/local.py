"""Blobs as the files of a folder. Each is written beside its place, and renamed into it."""

import json
import os
import shutil
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from settled.store.blobs.blobs import Blobs
from settled.store.files import drafting, signature


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class LocalFolder(Blobs):
    root: Path

    def draft(self, folder: str) -> AbstractContextManager[Path]:
        return drafting(self.root / folder)

    def create(self, name: str, draft: Path) -> None:
        _sync(draft)
        draft.replace(self.root / name)
        with suppress(OSError):  # some file systems cannot sync a folder
            _sync(draft.parent)

    def write_note(self, name: str, content: dict[str, Any], *, replacing: bool = True) -> bool:
        path = self.root / name
        with drafting(path.parent) as draft:
            draft.write_text(json.dumps(content))
            if not replacing:
                with suppress(OSError):  # it exists, or this file system has no links
                    os.link(draft, path)
                    return True
                if path.exists():
                    return False
            draft.replace(path)
        return True

    def read(self, name: str) -> Path:
        return self.root / name

    def signature(self, name: str) -> list[int]:
        return signature(self.root / name)

    def list(self, folder: str, ending: str = "") -> list[str]:
        with suppress(OSError), os.scandir(self.root / folder) as entries:
            names = (folder + entry.name + "/" * entry.is_dir() for entry in entries)
            return [name for name in names if name.endswith(ending)]
        return []

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            (shutil.rmtree if name.endswith("/") else Path.unlink)(self.root / name)

    def place(self, name: str) -> str:
        return str(self.root / name)
