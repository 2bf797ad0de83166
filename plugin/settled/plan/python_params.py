"""The parameters of a Python model, as its signature and a config's values make them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from settled.config.rows import given_rows
from settled.config.schema import Config, Grid
from settled.errors import SettledError
from settled.modelling.parts import Parameter
from settled.modelling.signature import Kind, Slot, kind_of_value, widened
from settled.plan.array_names import names_an_array
from settled.plan.arrays import Arrays
from settled.plan.values import grid_values, untyped_item
from settled.reading.scalars import NUMBER
from settled.translator.scalars import Type


def table_columns(slots: Mapping[str, Slot]) -> dict[str, Parameter]:
    """All that reading a table needs to know of them: which are text."""
    return {
        name: Parameter(type="text" if _is_text(slot) else "float64")
        for name, slot in slots.items()
    }


def _is_text(slot: Slot) -> bool:
    return isinstance(slot.default, str) or bool(slot.annotated and slot.annotated.text)


def values_given(config: Config, slots: Mapping[str, Slot]) -> dict[str, list[Any]]:
    """By name, as they were written. What is wrong with them is found when they are typed."""
    rows = given_rows(config, table_columns(slots)).rows
    found = defaultdict(list, {name: [value] for name, value in config.params.items()})
    for name, axis in config.sweep.items():
        if isinstance(axis, dict):
            grid = grid_values(Grid.parse(axis, f"sweep.{name}").model_copy(), whole=False)
            axis = [str(int(x)) if x == int(x) else str(x) for x in grid]
        found[name] += axis if isinstance(axis, list) else [axis]
    for row in rows.values():
        for name, cell in row.items():
            found[name].append(cell)
    if solve := config.solve:  # a fractional tolerance shows that it is no integer
        found[solve.parameter] += [*solve.between, *filter(None, [solve.tolerance])]
    for changes in (config.variants or {}).values():
        for name, given in changes.items():
            # A formula says nothing of the type, and a variant gives the point itself no value.
            if name in found or (name in slots and slots[name].plain_default is not None):
                is_number = isinstance(given, int | float) or re.fullmatch(NUMBER, str(given))
                found[name] += [given] * bool(is_number)
    return dict(found)


def _read(given: Any, arrays: Arrays) -> object:
    if isinstance(given, list) or names_an_array(given):
        return arrays.peek(given)
    with suppress(ValueError):
        return untyped_item(given)
    return str(given)


def kind_of(name: str, slot: Slot, given: list[Any], arrays: Arrays, real: Type) -> Kind:
    known = slot.annotated or (Kind(text=True) if isinstance(slot.plain_default, str) else None)
    if known and known.rank is not None:
        return known
    try:
        values = [_read(each, arrays) for each in {str(each): each for each in given}.values()]
    except SettledError as error:
        raise SettledError(f"{name}: {error}") from None
    if type(slot.default) is int:  # 1e3 and 10.0 are whole, and leave it an integer
        values = [int(x) if isinstance(x, float) and x.is_integer() else x for x in values]
    if slot.plain_default is not None and not any(isinstance(x, np.ndarray) for x in values):
        values.insert(0, slot.default)
    found = reduce(
        lambda a, b: widened(a, b, real), (kind_of_value(x, real) for x in values or [0.0])
    )
    if known:
        return Kind(known.type or (found.type or real).numpy, found.rank or 1)
    has_floats = any(isinstance(x, float) for x in np.asarray(slot.default, object).flat)
    whole = found.rank and found.type and not found.type.is_float
    return replace(found, type=real.numpy) if whole and has_floats else found
