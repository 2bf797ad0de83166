"""The verbs through which the store reaches its bytes."""

import json
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any


class Blobs(ABC):
    """Named strings of bytes, each of which appears whole or not at all.

    A name's parts are joined by `/`, and a folder's name ends with one. Bytes come and go as local
    files, since Arrow and NumPy are quickest with those, and a checksum needs all of a file anyway.
    """

    @abstractmethod
    def draft(self, folder: str) -> AbstractContextManager[Path]:
        """A private file to write a blob of that folder in. What is left of it is removed."""

    @abstractmethod
    def create(self, name: str, draft: Path) -> None:
        """Durably. The name stands for the content, so a blob that has it already may go."""

    @abstractmethod
    def write_note(self, name: str, content: dict[str, Any], *, replacing: bool = True) -> bool:
        """Some JSON that a run can make again. Without `replacing`, only the first writer wins."""

    @abstractmethod
    def read(self, name: str) -> Path:
        """A local file with a blob's bytes, or folder with a folder's. It is missing if that is."""

    @abstractmethod
    def signature(self, name: str) -> list[int]:
        """Its size, and when it was written. Raises FileNotFoundError."""

    @abstractmethod
    def list(self, folder: str, ending: str = "") -> list[str]:
        """The names of the blobs and the folders directly in it, in any order."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """A blob, or a folder with all that it holds. It need not exist."""

    @abstractmethod
    def place(self, name: str) -> str:
        """Where a user finds it."""

    def read_note(self, name: str) -> dict[str, Any]:
        """Empty if it is missing or damaged."""
        try:
            return dict(json.loads(self.read(name).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def size(self, name: str) -> int:
        return (
            sum(map(self.size, self.list(name))) if name.endswith("/") else self.signature(name)[0]
        )
