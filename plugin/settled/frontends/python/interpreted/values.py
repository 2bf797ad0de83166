"""Declares a parameter for the values that it has, and packs those that are no numbers."""

import math
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from settled.calls.packing.shipping import pack
from settled.errors import SettledError
from settled.frontends.python.interpreted.reading import Reading, is_truth_word
from settled.spec.points.array_names import array_file
from settled.spec.points.arrays import Arrays
from settled.spec.points.naming import short_name, spelling, told_apart


def _is_number(value: object, largest_integer: int = 2**63 - 1) -> bool:
    """One that a config's text keeps as it is."""
    if type(value) is float:
        return math.isfinite(value) and repr(value) != "-0.0"
    return type(value) is int and abs(value) <= largest_integer


@dataclass
class Objects:
    """The values that a point holds by name, and the results of `prepare`; each by its identity.

    A number's identity is the same as in PointKeys, so other values beside it do not change it.
    """

    arrays: Arrays
    alive: dict[str, Any] = field(default_factory=dict)
    literals: dict[str, Any] = field(default_factory=dict)
    parcels: dict[str, str] = field(default_factory=dict)  # the held array that has each
    companions: dict[str, Any] = field(default_factory=dict)  # as in Subject

    def add(self, value: Any, place: str, *, may_change: bool = False) -> str:
        if _is_number(value) or type(value) in (bool, str, type(None)):
            identity = value.hex() if type(value) is float else repr(value)
            self.literals[identity] = value
        else:
            try:
                packed = pack(value)
            except SettledError as error:
                raise SettledError(f"{place}: {error}") from None
            identity = packed.fingerprint
            if packed.has_definitions:
                self.companions[identity] = deepcopy(value) if may_change else value
            else:
                self.parcels[identity] = self.arrays.hold(np.frombuffer(packed.content, np.uint8))
        if not may_change:
            self.alive[identity] = value
        return identity


def _numeric_type(values: list[Any], reading: Reading, are_generated: bool) -> str | None:
    if values and all(type(each) is bool for each in values):
        return "bool"
    are_integers = all(type(each) is int and _is_number(each) for each in values)
    if are_generated and reading.slot.annotated is int:
        return "int64"  # so that a grid with fractions is refused
    if are_integers and not reading.slot.is_for(float):
        return "int64"
    if all(_is_number(each, 2**53) for each in values):
        return "float64"
    return "int64" if are_integers else None


def _check_limits(name: str, value: Any, declared: dict[str, Any]) -> None:
    """Those of a parameter that has only numbers are checked with its type."""
    if declared.keys() & {"min", "max"} and isinstance(value, int | float | np.ndarray | list):
        items = np.asarray(value, float)
        for key, word, passes in (("min", "below", np.less), ("max", "above", np.greater)):
            if key in declared and passes(items, float(declared[key])).any():
                limit = f"the model's {key}imum, {declared[key]}"
                raise SettledError(f"{name}: {short_name(value)} is {word} {limit}.")


def parameter_for(
    reading: Reading,
    given: list[Any],
    default: list[Any],
    declared: dict[str, Any],
    objects: Objects,
) -> dict[str, Any]:
    """`default` has the value that points take from the signature, if they do."""
    if reading.slot.annotated is object and given and all(map(is_truth_word, given)):
        reading = reading.of_truths()
    distinct = {spelling(each): each for each in given}
    values = {spelt: reading.of(each) for spelt, each in distinct.items()}
    every = [*default, *values.values()]
    are_generated = any(isinstance(each, Decimal) for each in given)
    if kind := _numeric_type(every, reading, are_generated):
        keeps_integers = kind == "float64" and not (are_generated and reading.slot.is_for(float))
        own = {"type": kind, "as_given": keeps_integers, "default": next(iter(default), None)}
        return declared | own

    identities = [objects.add(each, reading.name) for each in every]
    spelt = dict(zip(values, identities[len(default) :], strict=True))
    wished = {identity: short_name(each) for identity, each in zip(identities, every, strict=True)}
    wished |= {identity: text for text, identity in spelt.items() if array_file(text)}
    names = told_apart(wished, spelt)
    for each in every:
        _check_limits(reading.name, each, declared)
    return declared | {
        "type": "text",
        "default": names[identities[0]] if default else None,
        "identities": {name: identity for identity, name in names.items()},
        "spellings": {text: names[own] for text, own in spelt.items() if text != names[own]},
    }
