"""Array parameters, which are known by their content."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.modelling.declaration import Parameter
from settled.plan.values import Value, scalar_value

_LONGEST_EMBEDDED = 4096


def _hash(array: NDArray[Any]) -> str:
    return hashlib.sha256(array.data).hexdigest()


def _read(path: str, parameter: Parameter) -> NDArray[Any]:
    try:
        array = np.load(Path(path).expanduser(), allow_pickle=False).ravel()
    except OSError as error:
        raise SettledError(f"cannot read the array {path}: {error.strerror}.") from None
    except (ValueError, EOFError, AttributeError):
        raise SettledError(f"{path} is not a numeric array in NumPy's .npy format.") from None
    try:
        if array.dtype.kind not in "biuf":
            raise ValueError(f"its type is {array.dtype}, not a number")
        for extreme in (array.min(), array.max()) if array.size else ():
            scalar_value(parameter, int(extreme) if array.dtype.kind in "biu" else extreme.item())
        typed = np.ascontiguousarray(array, parameter.item_type)
        if typed.dtype.kind != "f" and not np.array_equal(typed, array):
            raise ValueError(f"it has values that are not {parameter.item_type}")
    except ValueError as error:
        raise SettledError(f"{path}: {error}.") from None
    return typed


class Arrays:
    """Remembers each file's hash, and the items of a small one, from when it was first read."""

    def __init__(self, known: dict[str, dict[str, Any]] | None = None) -> None:
        self.known = known or {}

    def fingerprint(self, name: str, parameter: Parameter, value: Value) -> str:
        if not isinstance(value, str):
            return _hash(np.array(value, parameter.item_type))
        files = self.known.setdefault(name, {})
        if value not in files:
            array = _read(value, parameter)
            files[value] = {"sha256": _hash(array), "size": array.size}
            if array.size <= _LONGEST_EMBEDDED:
                files[value]["items"] = array.tolist()
        return str(files[value]["sha256"])

    def size(self, name: str, value: Value) -> int:
        return int(self.known[name][value]["size"] if isinstance(value, str) else np.size(value))

    def is_large(self, name: str, value: Value) -> bool:
        return isinstance(value, str) and "items" not in self.known[name][value]

    def load(self, name: str, parameter: Parameter, value: Value) -> NDArray[Any]:
        if not isinstance(value, str):
            return np.array(value, parameter.item_type)
        entry = self.known[name][value]
        if "items" in entry:
            return np.array(entry["items"], parameter.item_type)
        array = _read(value, parameter)
        if _hash(array) != entry["sha256"]:
            raise SettledError(
                f"{value} has changed since this sweep was planned. Put the file back, or run the "
                "sweep again."
            )
        return array
