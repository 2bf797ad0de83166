"""The parameters of a Python model, as its signature and a config's values make them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from settled.errors import SettledError
from settled.frontends.python.binding.signature import TEXT, Kind, Slot, common_kind, kind_of_value
from settled.frontends.python.translator.scalars import DTYPES, Type, of_data
from settled.spec.config.schema import Config, Grid
from settled.spec.declaration.parts import Parameter
from settled.spec.points.array_names import names_an_array
from settled.spec.points.arrays import Arrays
from settled.spec.points.values import grid_values, untyped_item
from settled.spec.tables.rows import given_rows
from settled.spec.text.scalars import NUMBER, quoted


def table_columns(slots: Mapping[str, Slot]) -> dict[str, Parameter]:
    """All that reading a table needs to know of them: which are text."""
    return {
        name: Parameter(type="text" if _is_text(slot) else "float64")
        for name, slot in slots.items()
    }


def _is_text(slot: Slot) -> bool:
    return isinstance(slot.default, str) or bool(slot.annotated and slot.annotated.text)


def values_given(config: Config, slots: Mapping[str, Slot]) -> dict[str, list[Any]]:
    """By name, as they were written. What is wrong with them is found when they are typed.

    Those of a grid or of `solve` are Decimals.
    """
    rows = given_rows(config, table_columns(slots)).rows
    found = defaultdict(list, {name: [value] for name, value in config.params.items()})
    for name, axis in config.sweep.items():
        if isinstance(axis, dict):
            axis = grid_values(Grid.parse(axis, f"sweep.{name}"), whole=False)
        found[name] += axis if isinstance(axis, list) else [axis]
    for row in rows.values():
        for name, cell in row.items():
            found[name].append(cell)
    if solve := config.solve:  # a fractional tolerance shows that it is no integer
        found[solve.parameter] += [Decimal(str(x)) for x in (*solve.between, solve.tolerance or 0)]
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


def _in_usual_type(given: Any, value: Any, slot: Slot) -> object:
    """The type that most such values are meant in, where they may have been given in another."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**70:
        # 1e3 and 10.0 are whole, and leave an integer default's parameter an integer.
        return int(value) if isinstance(given, Decimal) or type(slot.default) is int else value
    return value


def _kind_of_all(kinds: list[Kind], slot: Slot, known: Kind | None, real: Type) -> Kind:
    if slot.plain_default is not None and not any(kind.rank for kind in kinds):
        kinds = [kind_of_value(slot.default, real), *kinds]
    found = common_kind(kinds or [Kind(real)], real)
    if known and (known.type or not found.rank):
        return Kind(known.type or (found.type or real).numpy, found.rank or 1)
    has_floats = any(isinstance(x, float) for x in np.asarray(slot.default, object).flat)
    if known or not has_floats:
        return found
    # A default of floats does what an annotation would.
    whole = found.rank and found.type and not found.type.is_float
    return replace(found, type=real.numpy if whole else found.type, others=frozenset())


def _in_given_integers(kind: Kind, classes: Set[str]) -> Kind:
    """A config's text cannot say that a number or a short array had one of NumPy's narrow types."""
    narrow = frozenset(of_data(name) for name in classes if name in DTYPES)
    if not (narrow and kind.type and kind.type.is_integer):
        return kind
    if len(classes) == 1:
        return Kind(next(iter(narrow)), kind.rank)
    return replace(kind, others=kind.others | narrow - {kind.type})


def kinds_of(
    name: str, slot: Slot, given: list[Any], arrays: Arrays, real: Type
) -> tuple[Kind, Kind]:
    """What holds all its values: in their usual types, and in those that they were given in."""
    known = slot.annotated or (TEXT if isinstance(slot.plain_default, str) else None)
    if known and known.rank is not None:
        return known, known
    usual, own, texts = [], [], []
    for each in {repr(each): each for each in given}.values():
        try:
            value = _read(each, arrays)
        except SettledError as error:
            raise SettledError(f"{name}: {error}") from None
        usual.append(kind_of_value(_in_usual_type(each, value, slot), real))
        own.append(kind_of_value(value, real))
        texts += [value] * isinstance(value, str)
    if texts and any(kind.type and not (kind.type.is_bool or kind.rank) for kind in own):
        raise SettledError(
            f"`{name}` has numbers among its values, and {quoted(texts[0])} is not a number. "
            f"Correct that, or annotate it as `{name}: str` if they are all text."
        )
    usual_kind, own_kind = (_kind_of_all(each, slot, known, real) for each in (usual, own))
    if known and known.type:
        return usual_kind, own_kind
    return usual_kind, _in_given_integers(own_kind, arrays.classes.get(name, set()))
