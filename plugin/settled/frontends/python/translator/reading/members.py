"""What a class and an object consist of. None of the user's code runs."""

import builtins
import dataclasses
import enum
import inspect
from abc import ABC, ABCMeta
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MemberDescriptorType
from typing import Any, Generic

from .classes import is_record_class
from .generated import is_by_dataclass

ENUM_BASES: dict[str, tuple[type, ...]] = {
    "Enum": (enum.Enum,),
    "IntEnum": (enum.IntEnum,),
    "StrEnum": (enum.StrEnum,),
    "int": (int, enum.Enum),
    "str": (str, enum.Enum),
}
_HOOKS = ("__new__", "__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__del__")
# Python's own records of a class, which vary with its version.
_BOOKKEEPING = (
    "module doc dict weakref slots annotations annotate_func annotations_cache firstlineno "
    "static_attributes abstractmethods orig_bases parameters type_params dataclass_fields "
    "dataclass_params init_subclass class_getitem replace getstate setstate getnewargs slotnames"
)
_LEFT_OUT = frozenset(["_abc_impl", *(f"__{name}__" for name in _BOOKKEEPING.split())])
_OF_TUPLES = ("__new__", "_make", "_replace", "_asdict", "_fields", "_field_defaults")


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def fields_of(cls: Any) -> list[str]:
    if dataclasses.is_dataclass(cls):
        return [each.name for each in dataclasses.fields(cls)]
    return list(cls._fields) if is_record_class(cls) else []


def is_frozen(cls: Any) -> bool:
    frozen = (
        dataclasses.is_dataclass(cls) and inspect.getattr_static(cls, "__dataclass_params__").frozen
    )
    return bool(frozen) or issubclass(cls, tuple)


def _is_own(cls: type, name: str, value: object) -> bool:
    if name in _LEFT_OUT or isinstance(value, MemberDescriptorType):
        return False
    if issubclass(cls, enum.Enum):
        is_enums = name[0] == name[-1] == "_" and not isinstance(value, FunctionType | classmethod)
        is_inherited = getattr(getattr(value, "__func__", value), "__globals__", 0) is vars(enum)
        return not (is_enums or is_inherited or name in ("__new__", "__init__", *cls.__members__))
    if issubclass(cls, tuple) and "_fields" in vars(cls):
        is_its_repr = name == "__repr__" and getattr(value, "__module__", "") == "collections"
        return not (is_its_repr or name in (*_OF_TUPLES, *fields_of(cls)))
    is_idle = name in ("__repr__", "__setattr__", "__delattr__")
    return not (is_idle and is_by_dataclass(getattr(value, "__wrapped__", value)))


def members_of(cls: type) -> dict[str, Any]:
    return {name: each for name, each in sorted(vars(cls).items()) if _is_own(cls, name, each)}


def attributes_of(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with suppress(AttributeError):
        found |= object.__getattribute__(value, "__dict__")
    for cls in type(value).__mro__:
        for name, slot in vars(cls).items():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):  # it has no value yet
                    found[name] = slot.__get__(value)
    return dict(sorted(found.items()))


def exceptions_in(cls: type) -> list[str]:
    found = (base for base in cls.__mro__ if issubclass(base, BaseException))
    return [base.__name__ for base in found if vars(builtins).get(base.__name__) is base]


def enum_kind(cls: type, is_users: Callable[[type], bool]) -> str | None:
    """Its key in ENUM_BASES."""
    if type(cls) is not enum.EnumType:
        return None
    others = {base for base in cls.__mro__ if not is_users(base)}
    ancestors = {name: {x for base in of for x in base.__mro__} for name, of in ENUM_BASES.items()}
    return next((name for name in ancestors if ancestors[name] == others), None)


def obstacle_of(cls: type, is_users: Callable[[type], bool]) -> str:
    """Why its members do not say what its objects do."""
    if type(cls) not in (type, ABCMeta):
        return f"the metaclass `{type(cls).__name__}`"
    harmless = (object, ABC, Generic, *(vars(builtins)[name] for name in exceptions_in(cls)))
    for base in (each for each in cls.__mro__ if each not in harmless):
        if not is_users(base):
            return f"the base class `{base.__name__}`"
        for name, member in members_of(base).items():
            if name in _HOOKS:
                return f"its own `{name}`"
            if inspect.isdatadescriptor(member) and type(member) is not property:
                return f"the descriptor `{name}`"
    abstract = sorted(getattr(cls, "__abstractmethods__", ()))
    return f"the abstract method `{abstract[0]}`" if abstract else ""
