"""Array parameters, which are known by their content."""

import base64
import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.hashing import hash_json
from settled.modelling.parts import Parameter
from settled.plan.array_cast import cast_array
from settled.plan.array_files import read_array
from settled.plan.array_names import array_file, held_name, is_held, shape_text
from settled.plan.values import Value, list_shape, map_items, untyped_item

_LONGEST_EMBEDDED = 4096
_HELD = "/held"  # a key of `known` that no parameter can have


def _hash(array: NDArray[Any]) -> str:
    return hashlib.sha256(array.ravel().data).hexdigest()


def _from_list(items: Value, parameter: Parameter) -> NDArray[Any]:
    array = np.array(items, parameter.item_type)
    return array.reshape(array.shape + (0,) * (parameter.rank - array.ndim))


def _typed(array: NDArray[Any], parameter: Parameter, place: str) -> NDArray[Any]:
    try:
        return cast_array(array, parameter)
    except ValueError as error:
        raise SettledError(f"{place}: {error}.") from None


class Arrays:
    """Remembers each file's hash, and the items of a small one, from when it was first read.

    `known` is all that it knows, as JSON: an entry for each parameter and each name that it was
    given, and the bytes of the held arrays.
    """

    def __init__(self, known: dict[str, dict[str, Any]] | None = None) -> None:
        self.known = known or {}

    def hold(self, array: NDArray[Any]) -> str:
        """Keeps the array's content. The name that it gives can stand wherever a path can."""
        if array.dtype.kind not in "biuf":
            raise SettledError(f"an array's type must be a number or bool, not {array.dtype}.")
        if np.ma.is_masked(array):
            raise SettledError("an array cannot have masked items; fill them in.")
        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        name = held_name(array.shape, hash_json([array.dtype.str, _hash(array)]))
        if name not in (held := self.known.setdefault(_HELD, {})):
            content = base64.b64encode(array.tobytes()).decode()
            held[name] = {"dtype": array.dtype.str, "shape": list(array.shape), "base64": content}
        return name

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
        if (held := self.known.get(_HELD, {}).get(str(value))) is None:
            raise SettledError(
                f"`{value}` is neither a file nor an array that this run was given. Pass the "
                "array itself to settled.run."
            )
        return np.frombuffer(base64.b64decode(held["base64"]), held["dtype"]).reshape(held["shape"])

    def fingerprint(self, name: str, parameter: Parameter, value: Value) -> str:
        if isinstance(value, str):
            content = str(self._entry(name, parameter, value)["sha256"])
        else:
            content = _hash(_from_list(value, parameter))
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
        return isinstance(value, str) and self.known[name][value]["size"] > _LONGEST_EMBEDDED

    def load(self, name: str, parameter: Parameter, value: Value) -> NDArray[Any]:
        if not isinstance(value, str):
            return _from_list(value, parameter)
        entry = self._entry(name, parameter, value)
        if "items" in entry:
            items = np.array(entry["items"], parameter.item_type)
            return items.reshape(self.shape(name, parameter, value))
        array = _typed(self.peek(value), parameter, value)
        if (_hash(array), array.shape) != (entry["sha256"], self.shape(name, parameter, value)):
            raise SettledError(
                f"{value} has changed since this sweep was planned. Put the file back, or run the "
                "sweep again."
            )
        return array

    def _entry(self, name: str, parameter: Parameter, value: str) -> dict[str, Any]:
        entries: dict[str, dict[str, Any]] = self.known.setdefault(name, {})
        if value not in entries:
            place = f"{name}: {value}" if is_held(value) else value
            array = _typed(self.peek(value), parameter, place)
            entry = entries[value] = {"sha256": _hash(array), "size": array.size}
            if parameter.rank > 1:
                entry["shape"] = list(array.shape)
            if array.size <= _LONGEST_EMBEDDED and not is_held(value):
                entry["items"] = array.ravel().tolist()
        return entries[value]
