"""Array parameters, which are known by their content."""

from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.spec.declaration.parts import Parameter
from settled.spec.points.array_cast import cast_array
from settled.spec.points.array_files import read_array
from settled.spec.points.array_names import (
    FOLDER_KEY,
    HELD_KEY,
    array_file,
    is_held,
    located,
    shape_text,
)
from settled.spec.points.held_arrays import HeldArrays, hash_items
from settled.spec.points.originals import Originals
from settled.spec.points.values import Value, list_shape, map_items, untyped_item

_LONGEST_EMBEDDED = 4096


def _from_list(items: Value, parameter: Parameter) -> NDArray[Any]:
    array = np.array(items, parameter.item_type)
    return array.reshape(array.shape + (0,) * (parameter.rank - array.ndim))


class Arrays:
    """Remembers each file's hash, and the items of a small one, from when it was first read."""

    def __init__(self, known: Mapping[str, Any] | None = None) -> None:
        self._entries = dict(known or {})  # for each parameter, and each name that it was given
        folder = self._entries.pop(FOLDER_KEY, None)
        self.held = HeldArrays(self._entries.pop(HELD_KEY, {}), folder and Path(folder))
        self.classes: dict[str, set[str]] = {}  # of each parameter's values, if they were Python's
        self.originals = Originals()

    @property
    def contents(self) -> dict[str, Any]:
        """As JSON that stays true when the results folder is moved."""
        return ({HELD_KEY: self.held.entries} if self.held.entries else {}) | self._entries

    @property
    def known(self) -> dict[str, Any]:
        """As JSON for another process."""
        return located(self.contents, self.held.folder) if self.held.folder else self.contents

    def fork(self) -> "Arrays":
        """With the same held arrays, for parameters that may have other types."""
        other = copy(self)
        other._entries = deepcopy(self._entries)
        return other

    def adopt(self, fork: "Arrays") -> None:
        self._entries = fork._entries

    def undoing(self) -> Callable[[], None]:
        """Gives a function that takes out all that is added from now on."""
        entries, held = deepcopy(self._entries), set(self.held.entries)

        def undo() -> None:
            self._entries = entries
            self.held.forget(self.held.entries.keys() - held)

        return undo

    def hold(self, array: NDArray[Any]) -> str:
        """Keeps the array's content. The name that it gives can stand wherever a path can."""
        if array.dtype.kind not in "biuf":
            raise SettledError(f"an array's type must be a number or bool, not {array.dtype}.")
        return self.held.add(array)

    def peek(self, value: Value) -> NDArray[Any]:
        """A nested list, a file or a held array as it was given, before a parameter types it."""
        if isinstance(value, list):
            try:
                list_shape(value)
                return np.array(map_items(untyped_item, value))
            except ValueError as error:
                raise SettledError(f"{error}.") from None
        if file := array_file(str(value)):
            return read_array(file)
        return self.held.read(str(value))

    def fingerprint(self, name: str, parameter: Parameter, value: Value) -> str:
        if isinstance(value, str):
            content = str(self._entry(name, parameter, value)["sha256"])
        else:
            content = hash_items(_from_list(value, parameter))
        if parameter.rank == 1:
            return content
        return f"{content} {shape_text(self.shape(name, parameter, value))}"

    def shape(self, name: str, parameter: Parameter, value: Value) -> tuple[int, ...]:
        """As the model sees it, so with the parameter's rank."""
        if not isinstance(value, str):
            return _from_list(value, parameter).shape
        entry = self._entry(name, parameter, value)
        return tuple(entry.get("shape", [entry["size"]]))

    def is_large(self, name: str, value: Value) -> bool:
        return isinstance(value, str) and self._entries[name][value]["size"] > _LONGEST_EMBEDDED

    def load(self, name: str, parameter: Parameter, value: Value) -> NDArray[Any]:
        if not isinstance(value, str):
            return _from_list(value, parameter)
        entry = self._entry(name, parameter, value)
        shape = self.shape(name, parameter, value)
        if "items" in entry:
            return np.array(entry["items"], parameter.item_type).reshape(shape)
        array = cast_array(self.peek(value), parameter, value)
        if (hash_items(array), array.shape) != (entry["sha256"], shape):
            raise SettledError(
                f"{value} has changed since this sweep was planned. Put the file back, or run the "
                "sweep again."
            )
        return array

    def _entry(self, name: str, parameter: Parameter, value: str) -> dict[str, Any]:
        entries: dict[str, dict[str, Any]] = self._entries.setdefault(name, {})
        if value not in entries:
            place = f"{name}: {value}" if is_held(value) else value
            array = cast_array(self.peek(value), parameter, place)
            entry = entries[value] = {"sha256": hash_items(array), "size": array.size}
            if parameter.rank > 1:
                entry["shape"] = list(array.shape)
            if array.size <= _LONGEST_EMBEDDED and not is_held(value):
                entry["items"] = array.ravel().tolist()
        return entries[value]
