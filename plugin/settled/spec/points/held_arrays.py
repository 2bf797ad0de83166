"""Arrays that came from memory or from `prepare`, each kept once under the name of its content.

Small ones travel inside plans and manifests. The others are files of the results folder, which are
read when they are needed. Until a run stores them there, they wait in a temporary file.
"""

import base64
import hashlib
import tempfile
import weakref
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import NodeFault, SettledError
from settled.hashing import hash_json
from settled.spec.points.array_files import read_array
from settled.spec.points.array_names import ArrayFile, held_name

_ALWAYS_EMBEDDED_BYTES = 1 << 10  # about what a point takes anyway
_MOST_EMBEDDED_BYTES = 1 << 20  # of all the longer ones together


def hash_items(array: NDArray[Any]) -> str:
    return hashlib.sha256(array.ravel().data).hexdigest()


def _checksum(array: NDArray[Any]) -> str:
    return hash_json([array.dtype.str, hash_items(array)])


def _file_name(shape: tuple[int, ...], checksum: str) -> str:
    return f"{hash_json([shape, checksum])[:32]}.npy"


def read_intact(path: Path) -> NDArray[Any] | None:
    """None if the file is missing, or does not hold what its name says."""
    try:
        array = read_array(ArrayFile(path, None))
    except SettledError:
        return None
    return array if path.name == _file_name(array.shape, _checksum(array)) else None


class HeldArrays:
    def __init__(self, entries: dict[str, dict[str, Any]], folder: Path | None) -> None:
        self.entries, self.folder = entries, folder
        self._room = _MOST_EMBEDDED_BYTES
        self._offsets: dict[str, int] = {}  # in the temporary file

    @property
    def files(self) -> dict[str, str]:
        """By the name of each array that is not embedded."""
        return {name: entry["file"] for name, entry in self.entries.items() if "file" in entry}

    def add(self, array: NDArray[Any]) -> str:
        """Keeps a copy, so the array may change afterwards."""
        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        name = held_name(array.shape, checksum := _checksum(array))
        if name not in self.entries:
            entry = {"dtype": array.dtype.str, "shape": list(array.shape)}
            if array.nbytes <= max(self._room, _ALWAYS_EMBEDDED_BYTES):
                self._room -= array.nbytes * (array.nbytes > _ALWAYS_EMBEDDED_BYTES)
                entry["base64"] = base64.b64encode(array.tobytes()).decode()
            else:
                self._offsets[name] = self._put_aside(array)
                entry["file"] = _file_name(array.shape, checksum)
            self.entries[name] = entry
        return name

    def read(self, name: str) -> NDArray[Any]:
        if (entry := self.entries.get(name)) is None:
            raise SettledError(
                f"`{name}` is neither a file nor an array that this run was given. Pass the "
                "array itself to settled.run."
            )
        dtype, shape = entry["dtype"], tuple(entry["shape"])
        if "base64" in entry:
            return np.frombuffer(base64.b64decode(entry["base64"]), dtype).reshape(shape)
        if name in self._offsets:
            return np.asarray(np.memmap(self._waiting, dtype, "r", self._offsets[name], shape))
        path = Path(self.folder or "", entry["file"])
        if (array := read_intact(path)) is None:
            raise SettledError(
                f"{path}, which holds `{name}`, is {'damaged' if path.exists() else 'missing'}. "
                "Copy it from the folder that the sweep ran in, or run the sweep again, which "
                "writes it anew."
            )
        return array

    def forget(self, names: Collection[str]) -> None:
        for name in names:
            del self.entries[name]

    def find_in(self, folder: Path) -> None:
        """All the files are there now."""
        self.folder = folder
        if self._offsets:
            self._offsets.clear()
            vars(self).pop("_waiting").close()

    @cached_property
    def _waiting(self) -> IO[bytes]:
        """It has no name, so nothing is left of it after a kill."""
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _put_aside(self, array: NDArray[Any]) -> int:
        try:
            offset = self._waiting.seek(0, 2)
            self._waiting.write(array.data)
            self._waiting.flush()
        except OSError as error:
            raise NodeFault(
                f"cannot keep the sweep's arrays in {tempfile.gettempdir()} while it is planned: "
                f"{error.strerror}. Set TMPDIR to a folder with room for them."
            ) from None
        return offset
