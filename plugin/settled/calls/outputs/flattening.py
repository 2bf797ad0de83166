"""Takes apart whatever a function returns, into named numbers."""

import re
from array import array
from collections.abc import Container, Mapping, Sequence, Set
from enum import Enum
from numbers import Complex, Number, Real
from typing import Any

import numpy as np

from settled.calls.messages import COUNTED, IGNORE, IRREGULAR, Cell
from settled.calls.outputs.parts import (
    LONGEST_RECORD,
    MOST_NUMBERS,
    Fields,
    as_array,
    attributes_of,
    counts_of,
    fields_of,
    is_absent,
    summary_of,
)

LARGEST = 1e70
MOST_LABELS, MOST_LONE_LABELS = 64, 256  # the second is for a string that is the whole result
SCALARS: dict[type, str] = {
    **dict.fromkeys((bool, np.bool_), "bool"),
    **dict.fromkeys((float, int, np.float64, np.float32, np.int64, np.int32), "float64"),
}

_DEEPEST, _LONGEST_LONE_LABEL = 4, 80
_LABEL = re.compile(r"[^\n]{0,40}(?<!\.)")  # and not a sentence
_NOT_IN_A_NAME = re.compile(r"[/\\\x00-\x1f\x7f-\x9f]|=$|^$")

Within = tuple[str, ...]


def name_of(key: object) -> str:
    if isinstance(key, tuple):
        return "_".join(map(name_of, key)) or "_"
    text = str(key.name if isinstance(key, Enum) else key)
    return text if text.isidentifier() else _NOT_IN_A_NAME.sub("_", text)


def _spelt(key: object) -> str:
    """Unlike its name, it tells different keys apart. Any process spells it alike."""
    if isinstance(key, str):
        return str.__repr__(key)
    if isinstance(key, tuple):
        return f"({', '.join(map(_spelt, key))})"
    is_plain = isinstance(key, Number | np.generic | Enum) or " at 0x" in repr(key)
    return str(key) if is_plain else repr(key)


def is_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


class Flattened:
    """`numbers` has those of the `cells`, one after another."""

    def __init__(self, returned: Any, left_out: Container[str], summarised: Container[str]) -> None:
        self.cells: list[Cell] = []
        self.numbers = array("d")
        self.origins: list[tuple[str, str]] = []  # an output's name, and the keys that led to it
        self._keys = ""
        self.fault = ""  # why the sample fails, if it does
        self._left_out, self._summarised = left_out, summarised
        if returned is None:
            return
        if (counts := counts_of(returned)) is not None and len(returned) <= MOST_NUMBERS:
            self._add_counts("", counts, ())
        elif (fields := self._of_whole(returned)) is not None:
            # A list of like things may be too long for this in another sample.
            is_history = type(returned) is list and len({*map(type, returned)}) == 1
            for key, value in fields:
                self._add_under("", key, value, ("value",) * is_history)
        else:
            self._add_under("", "value", returned, ())

    def _of_whole(self, value: Any) -> Fields | None:
        if isinstance(value, Mapping | tuple | list) and len(value) > MOST_NUMBERS:
            return None
        if (fields := fields_of(value)) is not None:
            return fields
        is_record = type(value) is list and len(value) <= LONGEST_RECORD
        is_record = is_record and not ("value" in self._left_out or "value" in self._summarised)
        is_record = is_record and not all(type(each) in SCALARS for each in value)
        if isinstance(value, tuple) or (is_record and as_array(value) is None):
            return [(f"value_{place}", each) for place, each in enumerate(value)]
        is_single = isinstance(value, Enum) or hasattr(value, "__float__")
        return None if is_single else attributes_of(value, is_whole=True)

    def _add_under(self, prefix: str, key: object, value: Any, within: Within) -> None:
        before, self._keys = self._keys, f"{self._keys}[{_spelt(key)}]"
        self._add(prefix + name_of(key), value, within)
        self._keys = before

    def _add(self, name: str, value: Any, within: Within) -> None:
        if name in self._summarised:
            for how, part in summary_of(value).items():
                self._add(f"{how}({name})", part, within)
        elif name in self._left_out:
            pass
        elif kind := SCALARS.get(type(value)):
            self._add_number(name, value, kind, within)
        elif is_absent(value):
            self.cells.append(Cell(name, None, within))
        elif isinstance(value, str | Enum) and not isinstance(value, Real):
            self._add_label(name, value, within)
        elif isinstance(value, np.ndarray):
            self._add_array(name, value, within)
        elif isinstance(value, Complex) and not isinstance(value, Real):
            self._add_parts(name, [("real", value.real), ("imag", value.imag)], within)
        elif hasattr(value, "__float__") and not hasattr(value, "__len__"):
            self._add_number(name, value, "float64", within)
        else:
            self._add_collection(name, value, within)

    def _add_collection(self, name: str, value: Any, within: Within) -> None:
        if isinstance(value, Mapping | Sequence) and len(value) > MOST_NUMBERS:
            self._ignore(name, f"has over {MOST_NUMBERS:,} items", within, IRREGULAR)
        elif (counts := counts_of(value)) is not None:
            self._add_counts(name + COUNTED, counts, (*within, name))
        elif (fields := fields_of(value)) is not None:
            self._add_parts(name, fields, within)
        elif isinstance(value, Set):
            self._ignore(name, "is a set", within, IRREGULAR)
        elif isinstance(value, Sequence) or hasattr(value, "__array__"):
            self._add_array(name, value, within)
        elif (fields := attributes_of(value, is_whole=False)) is not None:
            self._add_parts(name, fields, within)
        else:
            self._ignore(name, f"is a {type(value).__name__}", within)

    def _add_parts(self, name: str, fields: Fields, within: Within) -> None:
        if len(within) == _DEEPEST:
            return self._ignore(name, "is nested too deeply", within)
        for key, value in fields:
            self._add_under(f"{name}_", key, value, (*within, name))
        return None

    def _add_number(self, name: str, value: Any, kind: str, within: Within) -> None:
        try:
            number = float(value)
        except OverflowError:
            number = 2 * LARGEST
        except TypeError:  # such as a duration, or a formula with a free symbol
            return self._ignore(name, f"is a {type(value).__name__}", within)
        if not abs(number) <= LARGEST:
            return self._fail(name, number)
        self.cells.append(Cell(name, kind, within))
        self.origins.append((name.removesuffix(COUNTED), self._keys))
        return self.numbers.append(number)

    def _add_label(self, name: str, value: str | Enum, within: Within) -> None:
        if (prefix := name + COUNTED) in self._left_out:
            return
        if isinstance(value, Enum):
            members = dict.fromkeys([*type(value), value])
            self._add_counts(prefix, [(each, each is value) for each in members], (*within, name))
        elif is_label(value) or (name == "value" and len(value) <= _LONGEST_LONE_LABEL):
            self._add_counts(prefix, [(value, True)], (*within, name))
        else:
            self._ignore(prefix, "is free text", within)

    def _add_counts(self, prefix: str, counts: Fields, within: Within) -> None:
        if prefix not in self._left_out:
            self._add_number(prefix, 0, COUNTED, within)
            for key, count in counts:
                self._add_under(prefix, key, count, within)

    def _add_array(self, name: str, value: Any, within: Within) -> None:
        items = as_array(value)
        if items is None and isinstance(value, tuple) and len(value) <= LONGEST_RECORD:
            self._add_parts(name, enumerate(value), within)
        elif items is None:
            self._ignore(name, "holds more than numbers", within, IRREGULAR)
        elif getattr(value, "ndim", 1) == 0:
            self._add(name, items[0], within)
        elif not 0 < items.size <= MOST_NUMBERS:
            size = f"has over {MOST_NUMBERS:,} items" if items.size else "can be empty"
            self._ignore(name, size, within, IRREGULAR)
        elif items.dtype.kind == "c":
            self._add_parts(name, [("real", items.real), ("imag", items.imag)], within)
        else:
            kind = "bool[]" if items.dtype.kind == "b" else "float64[]"
            self.cells.append(Cell(name, kind, within, items.size))
            self.origins.append((name, self._keys))
            present = numbers = items.astype(float, copy=False)
            if isinstance(numbers, np.ma.MaskedArray):
                present, numbers = numbers.filled(0), numbers.filled(np.nan)
            if not (largest := abs(present).max()) <= LARGEST:
                self._fail(name, largest)
            self.numbers.frombytes(numbers.tobytes())

    def _ignore(self, name: str, remark: str, within: Within, kind: str = IGNORE) -> None:
        self.cells.append(Cell(name, kind, within, remark=remark))

    def _fail(self, name: str, number: float) -> None:
        what = "NaN" if number != number else "infinite" if np.isinf(number) else "beyond 1e70"
        self.fault = self.fault or f"the output `{name}` is {what}"
