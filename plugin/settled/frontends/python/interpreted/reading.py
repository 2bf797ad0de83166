"""Makes of a config's value the object that the function is to get."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from settled.errors import SettledError, require_known
from settled.frontends.python.interpreted.signature import Slot
from settled.spec.points.array_names import array_file, is_held
from settled.spec.points.arrays import Arrays
from settled.spec.points.naming import spelling
from settled.spec.text.scalars import exact_number, is_spelt_whole, quoted, real_number, truth

_INFINITY = re.compile(r"([+-]?)\.?inf", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?\d{1,3}(\s\d{3})+([.,]\d+)?")
_NO_WORD = re.compile(r"\W*\d[\W\d]*|#.*|n/?a|nan", re.IGNORECASE)  # as 5%, 1/2 or #DIV/0!


def is_truth_word(given: object) -> bool:
    return str(given).lower() in ("true", "false", "yes", "no", "on", "off")


def _as_spelt(given: Any) -> Any:
    """YAML leaves every scalar as text."""
    if type(given) is list:
        return list(map(_as_spelt, given))
    if type(given) is dict:
        return {_as_spelt(key): _as_spelt(value) for key, value in given.items()}
    if type(given) is not str:
        return given
    if given.lower() in ("true", "false"):
        return truth(given)
    if infinity := _INFINITY.fullmatch(given):
        return float(f"{infinity[1]}inf")
    with suppress(ValueError):
        return int(exact_number(given)) if is_spelt_whole(given) else real_number(given)
    return given


def refuse_spoilt_numbers(name: str, cells: Mapping[str, object]) -> None:
    """Of a file's column, by their places. Words may stand among numbers, as `auto` does."""
    values = {place: _as_spelt(cell) for place, cell in cells.items()}
    has_numbers = any(type(value) in (int, float) for value in values.values())
    for place, text in values.items():
        if type(text) is str and (_NO_WORD if has_numbers else _GROUPED).fullmatch(text):
            raise SettledError(
                f"{place}: {name}: {quoted(text)} is not a number. If it is meant as text, "
                "annotate the argument as `str`."
            )


@dataclass(frozen=True)
class Reading:
    """Of one parameter's values.

    Read `loosely`, they are what a compiled model would get: a list or a .npy file is an array,
    and 1e4 is an integer if the default is one.
    """

    name: str
    slot: Slot
    arrays: Arrays
    loosely: bool

    def of_truths(self) -> "Reading":
        """For values that are all such as `yes` and `no`. Beside other words, those are text."""
        return self if self.slot.is_for(str) else replace(self, slot=Slot(bool))

    def of(self, given: Any) -> Any:
        """`given` is a Decimal if it comes from a grid, or from `solve`."""
        originals, key = self.arrays.originals.by_spelling, (self.name, spelling(given))
        if isinstance(given, Decimal):
            value: Any = self._of_grid(given)
        else:
            value = originals[key] if key in originals else self._written(given)
        if type(value) in (np.float64, np.int64, np.bool_):
            value = value.item()
        if type(value) is str:
            return self._of_text(value)
        if type(value) is float and value.is_integer() and self._is_for_integers:
            return int(value)
        is_sequence = type(value) in (list, tuple) and self.slot.annotated not in (list, tuple)
        return self._as_array(value) if is_sequence and self.loosely else value

    @property
    def _is_for_integers(self) -> bool:
        return self.slot.annotated is int or (self.loosely and type(self.slot.default) is int)

    def _of_grid(self, given: Decimal) -> int | float:
        is_whole = is_spelt_whole(given) or (self.loosely and given == int(given))
        return int(given) if is_whole and not self.slot.is_for(float) else float(given)

    def _written(self, given: Any) -> Any:
        slot = self.slot
        is_text = slot.is_for(str | PurePath) and not (self.loosely and slot.annotated is object)
        if is_text and type(given) in (str, int, float):
            return str(given)
        if type(given) is str and slot.is_for(bool):
            with suppress(ValueError):
                return truth(given)
        value = _as_spelt(given)
        if type(value) is str and slot.annotated in (int, float):
            raise SettledError(f"{self.name}: {quoted(value)} is not a number.")
        if type(value) is list and slot.is_for(np.ndarray):
            return self._as_array(value)
        return tuple(value) if type(value) is list and slot.is_for(tuple) else value

    def _of_text(self, text: str) -> Any:
        slot = self.slot
        if slot.choices and slot.annotated is str:
            require_known(text, slot.choices, f"{self.name}: {quoted(text)} is not a choice.")
        if slot.is_for(PurePath):
            return Path(text)
        if slot.is_for(Enum):
            kind: Any = type(slot.default) if slot.annotated is object else slot.annotated
            return kind.__members__.get(text, text)
        if slot.is_for(str) or not ((file := array_file(text)) or is_held(text)):
            return text
        # A function may as well open a .npy file itself.
        if (
            file
            and file.member is None
            and not (self.loosely or slot.is_for(np.ndarray | Sequence))
        ):
            return text
        return self._as_array(self.arrays.peek(text))

    def _as_array(self, items: Any) -> Any:
        """Unless it has more than numbers, or one that the annotation's type cannot hold."""
        with suppress(ValueError):
            if (array := np.array(items)).dtype.kind in "biuf":
                typed = array.astype(self.slot.item_type or array.dtype)
                return typed if typed.dtype.kind == "f" or (typed == array).all() else array
        return items
