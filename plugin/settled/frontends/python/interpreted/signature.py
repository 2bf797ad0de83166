"""The arguments that any callable takes."""

import inspect
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from inspect import Parameter as Argument
from pathlib import PurePath
from types import FunctionType, NoneType, UnionType
from typing import Any

import numpy as np

from settled.calls.signature.offers import offers_of
from settled.frontends.python.keys import Keys
from settled.spec.declaration.parts import Parameter

_REST = (Argument.VAR_POSITIONAL, Argument.VAR_KEYWORD)


def _bare(annotation: Any) -> Any:
    """Without Annotated and `| None`."""
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    is_optional = origin in (typing.Union, UnionType) and inner[1:] == (NoneType,)
    return _bare(inner[0]) if is_optional or origin is typing.Annotated else annotation


@dataclass(frozen=True)
class Slot:
    annotation: Any = Argument.empty
    default: Any = Argument.empty
    is_needed: bool = False
    goes_by_place: bool = False

    @property
    def has_default(self) -> bool:
        return self.default is not Argument.empty

    @property
    def plain_default(self) -> bool | int | float | str | None:
        """If it is one that a config could give too."""
        value = self.default.item() if isinstance(self.default, np.generic) else self.default
        if isinstance(value, PurePath) or type(value) is str:
            return str(value)
        return value if type(value) in (bool, int, float) and abs(value) < np.inf else None

    @property
    def choices(self) -> tuple[Any, ...]:
        is_literal = typing.get_origin(self.annotation) is typing.Literal
        return typing.get_args(self.annotation) if is_literal else ()

    @property
    def annotated(self) -> type:
        """`object` if the annotation names no one class."""
        outer = typing.get_origin(self.annotation) or self.annotation
        if getattr(outer, "__name__", "") == "NDArray":
            return np.ndarray
        if self.choices and all(isinstance(each, str) for each in self.choices):
            return str
        is_class = isinstance(outer, type) and outer not in (Argument.empty, UnionType, Any)
        return outer if is_class else object

    def is_for(self, kind: Any) -> bool:
        """By its annotation, or else by its default."""
        return issubclass(type(self.default) if self.annotated is object else self.annotated, kind)

    @property
    def item_type(self) -> type | None:
        """As in NDArray[np.uint8]."""
        inner = typing.get_args(self.annotation)[-1:]
        found = next(iter(typing.get_args(inner[0]) or inner), None) if inner else None
        return found if found in (bool, int, float, *np.sctypeDict.values()) else None


def _own_arguments(function: Callable[..., Any]) -> list[Argument] | None:
    """Those of a decorator's wrapper, if it has one. A function in C may not tell."""
    with suppress(ValueError, TypeError):
        follows = not isinstance(function, FunctionType)
        return list(inspect.signature(function, follow_wrapped=follows).parameters.values())
    return None


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        offers, own = offers_of(function), _own_arguments(function)
        rest = {each.kind for each in own or ()}.intersection(_REST)
        if offers:
            self.takes_any = bool(offers[-1].function.__code__.co_flags & inspect.CO_VARKEYWORDS)
        else:
            self.takes_any = own is None or Argument.VAR_KEYWORD in rest
        visible, self.slots = {each.name for each in own or ()}, dict[str, Slot]()
        found = [(each.parameter, getattr(each.function, "__globals__", {})) for each in offers]
        for each, scope in found or [(each, {}) for each in own or ()]:
            if isinstance(annotation := each.annotation, str):
                with suppress(Exception):  # it may name what is imported only for type checkers
                    annotation = eval(annotation, scope)
            # A wrapper may supply what it hides, or pass on no keywords.
            is_hidden = each.name not in visible
            by_place = is_hidden and rest == {each.VAR_POSITIONAL} and each.kind < each.KEYWORD_ONLY
            if each.kind not in _REST:
                self.slots[each.name] = Slot(
                    _bare(annotation),
                    each.empty if is_hidden and not by_place else each.default,
                    each.default is each.empty and not is_hidden,
                    by_place or each.kind == each.POSITIONAL_ONLY,
                )


def slots_of(function: Callable[..., Any]) -> dict[str, Slot]:
    """With those of its `prepare`."""
    prepare = Keys.of(function).prepare
    prepares = Signature(prepare).slots if prepare else {}
    slots = prepares | Signature(function).slots
    for name, other in prepares.items():
        slot = slots[name]
        annotation = other.annotation if slot.annotated is object else slot.annotation
        default = slot.default if slot.has_default else other.default
        slots[name] = replace(slot, annotation=annotation, default=default)
    return slots


def table_columns(slots: Mapping[str, Slot]) -> dict[str, Parameter]:
    """All that reading a table needs to know of them: which are text."""
    return {
        name: Parameter(type="text" if slot.is_for(str | PurePath) else "float64")
        for name, slot in slots.items()
    }
