"""A Python function's parameters, typed by their annotations, defaults and values."""

import inspect
import typing
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import PurePath
from types import FunctionType, NoneType, UnionType
from typing import Any, Literal

import numpy as np

from settled.frontends.python.translator.reading.libraries import without_numba
from settled.frontends.python.translator.scalars import (
    BOOL,
    DTYPES,
    INT,
    Type,
    joined,
    of_data,
    sized,
)


@dataclass(frozen=True)
class Kind:
    """What a parameter holds. Of an array, `type` and `rank` may be left to its values."""

    type: Type | None = None
    rank: int | None = 0
    text: bool = False
    choices: tuple[str, ...] = ()
    others: frozenset[Type] = frozenset()  # the types of those values that were given in another

    @property
    def has_integers(self) -> bool:
        """Among floats."""
        return not self.rank and INT in self.others

    @property
    def declared(self) -> dict[str, Any]:
        if self.choices:
            return {"type": "choice", "choices": list(self.choices)}
        if self.text:
            return {"type": "text"}
        assert self.type
        return {"type": self.type.dtype + "[]" * (self.rank or 0)}


TEXT = Kind(text=True)


@dataclass(frozen=True)
class Slot:
    """One of a function's arguments."""

    annotated: Kind | None
    default: Any
    annotation: Any  # as it was written

    @property
    def has_default(self) -> bool:
        return self.default is not inspect.Parameter.empty

    @property
    def plain_default(self) -> bool | int | float | str | None:
        """If it is one that a config could give too."""
        value = self.default.item() if isinstance(self.default, np.generic) else self.default
        if isinstance(value, PurePath):
            return str(value)
        is_plain = type(value) in (bool, int, float, str)
        return value if is_plain and (isinstance(value, str) or abs(value) < np.inf) else None


def _scalar(annotation: object, real: Type) -> Type | None:
    if isinstance(annotation, type) and issubclass(annotation, np.generic):
        name = annotation.__name__
        return sized(name) if name in DTYPES else None
    return next(
        (t for kind, t in ((bool, BOOL), (int, INT), (float, real)) if annotation is kind), None
    )


def _item_type(annotation: object, real: Type) -> Type | None:
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    found = (_item_type(each, real) for each in (inner[1:] if origin is np.ndarray else inner))
    return _scalar(annotation, real) or next(filter(None, found), None)


def _annotated(annotation: Any, real: Type) -> Kind | None:
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated or (
        origin in (typing.Union, UnionType) and inner[1:] == (NoneType,)
    ):
        return _annotated(inner[0], real)
    if origin is Literal:
        texts = all(isinstance(each, str) for each in inner)
        return Kind(text=True, choices=inner) if texts else None
    if annotation is str or (isinstance(annotation, type) and issubclass(annotation, PurePath)):
        return TEXT
    if scalar := _scalar(annotation, real):
        return Kind(scalar)
    outer = origin or annotation
    if outer in (np.ndarray, list, tuple, Sequence) or getattr(outer, "__name__", "") == "NDArray":
        item = _item_type(annotation, real)
        return Kind(item and item.numpy, rank=None)
    return None


def slots_of(function: Callable[..., Any], real: Type) -> dict[str, Slot]:
    slots = {}
    for name, each in inspect.signature(function, follow_wrapped=False).parameters.items():
        if isinstance(annotation := each.annotation, str):
            with suppress(Exception):  # it may name what is imported only for type checkers
                annotation = eval(annotation, getattr(function, "__globals__", {}))
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            slots[name] = Slot(_annotated(annotation, real), each.default, annotation)
    return slots


def model_slots(function: Callable[..., Any], real: Type, skips_first: bool) -> dict[str, Slot]:
    """With those that a decorator's wrapper takes by keyword."""
    code = function.__code__
    slots = dict(list(slots_of(function, real).items())[skips_first and bool(code.co_argcount) :])
    inner = without_numba(getattr(function, "__wrapped__", None))
    if code.co_flags & inspect.CO_VARKEYWORDS and isinstance(inner, FunctionType):
        # What the config omits stays omitted, as in a call of the wrapper.
        for name, slot in model_slots(inner, real, skips_first).items():
            slots.setdefault(name, replace(slot, default=None))
    return slots


def kind_of_value(value: object, real: Type) -> Kind:
    if isinstance(value, str):
        return TEXT
    if isinstance(value, np.ndarray | np.generic):
        name = value.dtype.name
        item = real.numpy if name in ("float64", "float16") else of_data(name)
        return Kind(item, value.ndim)
    return Kind(_scalar(type(value), real))


def _widened(a: Kind, b: Kind, real: Type) -> Kind:
    """What holds the values of both, as far as there is such a thing. Typing them will tell."""
    if not (a.type and b.type):
        return a
    if a.type.is_bool or b.type.is_bool or not a.rank:
        return replace(a, type=b.type) if b.type.rank > a.type.rank else a
    return replace(a, type=joined(a.type, b.type, real))


def common_kind(kinds: Sequence[Kind], real: Type) -> Kind:
    found = reduce(lambda a, b: _widened(a, b, real), kinds)
    alike = (each.type for each in kinds if each.type and each.rank == found.rank)
    return replace(found, others=frozenset(type for type in alike if type != found.type))
