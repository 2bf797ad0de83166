"""What a class changes in the meaning of the built-in types, found from its special methods."""

import collections
import dataclasses
import enum
import functools
import inspect
import sys
from abc import ABCMeta
from types import MemberDescriptorType
from typing import Any

import numpy as np

from .libraries import StandIn, is_library

_ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and or xor matmul"
_OTHERS = "eq ne lt le gt ge neg pos invert abs bool call contains"
OPERATORS = frozenset(
    [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
    + [f"__{name}__" for name in _OTHERS.split()]
)
# No model can call these on an object that exists. A dict's missing key is refused.
_IDLE = (
    "repr str format hash dict weakref dir sizeof copy deepcopy replace reduce reduce_ex getstate "
    "setstate getnewargs getnewargs_ex class_getitem init_subclass subclasshook annotate_func "
    "new_member delattr missing"
)
_MAKING = frozenset(["__new__", "__init__", "__post_init__", "__setattr__"])
_PLAIN = (
    *(object, int, float, complex, str, tuple, list, dict),
    *(collections.OrderedDict, collections.defaultdict, collections.Counter),
    *(enum.Enum, enum.ReprEnum, enum.IntEnum, enum.StrEnum),
)
CACHED = type(functools.cache(abs))
_FIELD = type(inspect.getattr_static(collections.namedtuple("Any", "field"), "field"))


def _is_generated(method: object) -> bool:
    """By `dataclass` or `namedtuple`."""
    code = getattr(getattr(method, "__func__", method), "__code__", None)
    return getattr(code, "co_filename", "") == "<string>"


def _own_methods(cls: type) -> dict[str, tuple[type, Any]]:
    """Those that are special or replace a built-in one, each with the class that has it."""
    plain = [base for base in cls.__mro__ if _is_plain(base)]
    found: dict[str, tuple[type, Any]] = {}
    for owner in (base for base in cls.__mro__ if base not in plain):
        for name, value in vars(owner).items():
            if name.startswith("__") and name.endswith("__"):
                counts = name[2:-2] not in _IDLE.split() and (
                    callable(value) or hasattr(value, "__get__")
                )
            else:
                counts = callable(value) and name[0] != "_" and any(hasattr(x, name) for x in plain)
            if counts:
                found.setdefault(name, (owner, value))
    return found


def _is_plain(cls: type) -> bool:
    return cls in _PLAIN or (issubclass(cls, np.generic) and cls.__module__ == "numpy")


def changed_methods(value: object) -> list[str]:
    """Those by which an object differs from the number, string, tuple, list or dict that it is."""
    return sorted(_own_methods(type(value)).keys() - _MAKING)


def has_more_to_it(value: object) -> bool:
    """Than a capsule without objects holds."""
    cls = value if isinstance(value, type) else type(value)
    if cls in (tuple, list, dict):
        return False
    if inspect.ismethod(value):
        return has_more_to_it(value.__self__)
    is_users = cls is not StandIn and not is_library(sys.modules.get(cls.__module__))
    return is_users or cls is CACHED or isinstance(value, set | frozenset | collections.deque)


def is_record_class(value: object) -> bool:
    return isinstance(value, type) and (
        dataclasses.is_dataclass(value) or (issubclass(value, tuple) and hasattr(value, "_fields"))
    )


def unsupported_in(cls: Any, making: bool) -> list[str]:
    """What keeps a NamedTuple's or a dataclass's objects from being their fields and operators."""
    is_tuple = issubclass(cls, tuple)
    found = [
        name
        for name, (_, method) in _own_methods(cls).items()
        if name not in OPERATORS and (name not in _MAKING or (making and not _is_generated(method)))
    ]
    if is_tuple:
        kinds = {name: type(inspect.getattr_static(cls, name, None)) for name in cls._fields}
        return found + [name for name, kind in kinds.items() if making and kind is not _FIELD]
    if type(cls) not in (type, ABCMeta) or not _is_generated(cls.__init__):
        found.append("__init__")
    found += [base.__name__ for base in cls.__mro__[:-1] if _is_plain(base)]
    for each in dataclasses.fields(cls):
        kind = type(inspect.getattr_static(cls, each.name, None))
        computed = hasattr(kind, "__set__") and kind is not MemberDescriptorType
        made = each.default_factory is not dataclasses.MISSING
        if computed or made or each.kw_only or not each.init:
            found.append(each.name)
    return found


def operators_of(cls: type) -> dict[str, Any]:
    """For a comparison that `dataclass` has written, the names of the fields that it compares."""
    return {
        name: [each.name for each in dataclasses.fields(owner) if each.compare]
        if dataclasses.is_dataclass(owner) and _is_generated(method)
        else method
        for name, (owner, method) in sorted(_own_methods(cls).items())
        if name in OPERATORS
    }
