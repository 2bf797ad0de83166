"""The parameters whose values are neither numbers nor arrays, and so are compiled in.

They are read and named as for CPython, so that the tables look alike under both engines.
"""

import argparse
import math
import re
import typing
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from types import FunctionType, NoneType, SimpleNamespace
from typing import Any

import numpy as np

from settled.calls.arguments import is_immutable
from settled.errors import SettledError
from settled.frontends.python.binding.params import values_given
from settled.frontends.python.binding.preparation import HOST_REAL
from settled.frontends.python.binding.signature import Slot, model_slots
from settled.frontends.python.interpreted.reading import Reading
from settled.frontends.python.interpreted.signature import Signature, slots_of
from settled.frontends.python.interpreted.values import Objects, parameter_for
from settled.frontends.python.keys import Keys
from settled.frontends.python.translator.reading.capsule import Constant, Source
from settled.frontends.python.translator.reading.capturing import capture_whole
from settled.frontends.python.translator.reading.identity import whole_form
from settled.hashing import hash_json
from settled.spec.config.schema import Config
from settled.spec.points.arrays import Arrays
from settled.spec.points.naming import short_name, spelling
from settled.spec.text.scalars import quoted

_MOST_THINGS, _MOST_PARTS = 256, 8192  # beyond which the code grows too long to compile
_SPOILT_NUMBER = re.compile(r"[+-]?\d+([,'\s]\d+)+(\.\d+)?|[+-]?[\d.,]*\d\s*%")
_LIKE_A_NUMBER = re.compile(r"\W*\d.*|#.*[!?]|#?n/?a|nan|", re.IGNORECASE)


def _levels(items: Iterable[Any], depth: int = 4) -> Iterator[list[Any]]:
    """The values that stand side by side, in each list and dict."""
    yield (level := list(items))
    for each in level if depth else ():
        if type(each) in (list, tuple, dict):
            yield from _levels(each.values() if type(each) is dict else each, depth - 1)


def _refuse_spoilt_numbers(name: str, values: list[Any]) -> None:
    for level in _levels(values):
        has_numbers = any(type(each) in (int, float) for each in level)
        for text in (each for each in level if type(each) is str):
            if (_LIKE_A_NUMBER if has_numbers else _SPOILT_NUMBER).fullmatch(text):
                raise SettledError(f"{name}: {quoted(text)} looks like a number, and is none.")


def _is_object(value: Any) -> bool:
    if type(value) is float:
        return not math.isfinite(value)
    if type(value) in (list, tuple):
        with suppress(ValueError):  # it is ragged
            is_plain = not any(isinstance(x, Enum) for level in _levels(value) for x in level)
            array = np.array(value)
            return not (is_plain and array.dtype.kind in "biuf" and np.isfinite(array).all())
        return True
    return value is None or isinstance(value, tuple | Enum | dict)


def _is_foreign_array(value: object) -> bool:
    if type(value) is np.ndarray:
        return value.dtype.kind not in "biuf"
    is_array = hasattr(type(value), "__array__") or hasattr(type(value), "toarray")
    return is_array and not isinstance(value, np.generic)


def _fits(value: Any, slot: Slot) -> bool:
    """Otherwise the usual reading says better what is wrong, as with a value and its annotation."""
    parts = () if type(value) is dict else (each for level in _levels([value]) for each in level)
    if any(map(_is_foreign_array, parts)):
        return False
    if not (kind := slot.annotated):
        return True
    if value is None:
        return slot.default is None or NoneType in typing.get_args(slot.annotation)
    if kind.rank is None:
        has_text = any(type(each) is str for level in _levels([value]) for each in level)
        return not (kind.type and has_text)
    return not isinstance(value, list | dict)


@dataclass(frozen=True)
class Given:
    """One parameter's values."""

    reading: Reading
    written: list[Any]
    default: list[Any]  # if the points take it, and only a variant has another value
    values: list[Any]

    @property
    def has_objects(self) -> bool:
        has_words = self.reading.name in self.reading.arrays.originals.with_words
        return has_words or any(map(_is_object, self.values))

    @property
    def has_lists(self) -> bool:
        return any(type(each) in (list, tuple) for each in self.values)

    @property
    def may_change(self) -> bool:
        return not all(map(is_immutable, self.values))


def candidates(function: FunctionType, config: Config, arrays: Arrays) -> dict[str, Given]:
    """Those with objects or with lists."""
    slots, own = model_slots(function, HOST_REAL, skips_first=False), slots_of(function)
    given, prepare = values_given(config, slots), Keys.of(function).prepare
    taken = Signature(prepare).slots if prepare else {}
    found = {}
    for name in (x for x in slots if x in own and x not in taken and x != config.solved):
        slot, changes = own[name], (config.variants or {}).values()
        written = given.get(name, []) + [each[name] for each in changes if name in each]
        default = [slot.default] * bool(written and slot.has_default and not given.get(name))
        reading = Reading(name, slot, arrays, loosely=False)
        if all(type(each) in (int, float, bool, Decimal) for each in written):
            continue
        with suppress(SettledError):  # the usual reading says what is wrong
            values = [*default, *map(reading.of, {spelling(x): x for x in written}.values())]
            is_array = slot.annotated is np.ndarray and any(type(x) is list for x in values)
            if not is_array and all(_fits(each, slots[name]) for each in values):
                found[name] = Given(reading, written, default, values)
    return {name: each for name, each in found.items() if each.has_objects or each.has_lists}


def _readable(value: object) -> object:
    return SimpleNamespace(**vars(value)) if type(value) is argparse.Namespace else value


def _parts_of(constant: Constant) -> int:
    inner = constant.values() if isinstance(constant, dict) else constant
    return 1 + sum(map(_parts_of, inner)) if isinstance(constant, dict | list) else 1


def _refuse_large(own: Source, bare: Source) -> None:
    """`bare` is the function without its arguments."""
    parts = _parts_of([own.things, own.given]) - _parts_of(bare.things)
    if len(own.things) - len(bare.things) > _MOST_THINGS or parts > _MOST_PARTS:
        names = ", ".join(f"`{name}`" for name in own.given)
        raise SettledError(f"there is too much in {names} to compile in. An array has no limit.")


@dataclass
class Constants:
    function: FunctionType
    most: int  # combinations of values, each of which needs a kernel
    declared: dict[str, dict[str, Any]] = field(default_factory=dict)
    objects: dict[str, dict[str, Any]] = field(default_factory=dict)  # by parameter, and by name
    _capsules: dict[tuple[tuple[str, str], ...], list[Source]] = field(default_factory=dict)

    def add(self, name: str, given: Given) -> None:
        _refuse_spoilt_numbers(name, given.values)
        self.refuse_many(len(given.values))
        held, limits = Objects(Arrays()), Keys.of(self.function).params.get(name)
        limits = limits if isinstance(limits, dict) else {}
        declared = parameter_for(given.reading, given.written, given.default, limits, held)
        self.objects[name] = {x: held.alive[own] for x, own in declared["identities"].items()}
        self.declared[name] = declared | {"identities": self._identities(name)}

    def refuse_many(self, count: int) -> None:
        if count > self.most:
            raise SettledError(
                f"its parameters' lists and objects would need {count:,} kernels, and the limit "
                f"is {self.most:,}."
            )

    def _identities(self, parameter: str) -> dict[str, str]:
        """A point's key has its capsule too. These only tell apart values that have the same.

        CPython's own identities vary with its version, and so would the bits.
        """
        seen, found = Counter[str](), {}
        for name, value in self.objects[parameter].items():
            own = hash_json([short_name(value), whole_form(self.capsule({parameter: name}), ())])
            seen[own] += 1
            found[name] = f"{own} {seen[own]}"
        return found

    def capsule(self, names: Mapping[str, str]) -> list[Source]:
        if (key := tuple(names.items())) not in self._capsules:
            given = {parameter: _readable(self.objects[parameter][name]) for parameter, name in key}
            self._capsules[key] = capture_whole(self.function, given)
            if key:
                _refuse_large(self._capsules[key][0], self.capsule({})[0])
        return self._capsules[key]
