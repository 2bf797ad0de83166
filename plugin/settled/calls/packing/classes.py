"""Classes by value. What their metaclass and __init_subclass__ did is copied, not done again."""

import abc
import enum
import sys
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from settled.calls.installed import is_own_module

_IMMUTABLE, _HEAP = 1 << 8, 1 << 9  # of type.__flags__
_AT_CREATION = ("__slots__", "__orig_bases__")
DESCRIPTIONS = ("__doc__", "__module__", "__qualname__", "__firstlineno__", "__annotations__")


def is_found_by_name(value: Any) -> bool:
    """Whether a library has this function or class."""
    module = sys.modules.get(str(value.__module__))
    if module is None or is_own_module(module):
        return False
    found: object = module
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def travels_by_value(cls: type) -> bool:
    return cls.__flags__ & (_IMMUTABLE | _HEAP) == _HEAP and not is_found_by_name(cls)


def _native(metaclass: type) -> Any:
    """The nearest whose __new__ only makes the class."""
    return next(
        each
        for each in metaclass.__mro__
        if each is abc.ABCMeta or not isinstance(each.__new__, type(_native))
    )


def empty_class(
    made: list[type], own_metaclass: Any, name: str, bases: tuple[type, ...], first: dict[str, Any]
) -> type:
    """A base that refers to the class makes pickle ask twice, with the same `made`."""
    if not made:
        ancestors = {each for base in bases for each in base.__mro__ if travels_by_value(each)}
        hook = "__init_subclass__"
        hooks = {each: vars(each)[hook] for each in ancestors if hook in vars(each)}
        for each in hooks:
            type.__delattr__(each, hook)
        metaclass = own_metaclass or type(bases[0])
        made.append(_native(metaclass).__new__(metaclass, name, bases, first))
        for each, own in hooks.items():
            type.__setattr__(each, hook, own)
    return made[0]


def fill_class(cls: Any, state: tuple[dict[str, Any], list[type]]) -> None:
    attributes, virtual_subclasses = state
    for name, value in attributes.items():
        _native(type(cls)).__setattr__(cls, name, value)
    for each in virtual_subclasses:
        cls.register(each)


def _is_made_with_class(name: str, value: object) -> bool:
    is_slot = isinstance(value, GetSetDescriptorType | MemberDescriptorType)
    is_cache = name in ("_abc_impl", "__slotnames__")
    return is_slot or is_cache or name in _AT_CREATION or type(value).__name__ == "CField"


def reduce_class(cls: type, made: list[type], left_out: tuple[str, ...]) -> tuple[Any, ...]:
    own = {**vars(cls), "__qualname__": cls.__qualname__}
    first = {name: own[name] for name in _AT_CREATION if name in own}
    rest = {
        name: value
        for name, value in own.items()
        if name not in left_out and not _is_made_with_class(name, value)
    }
    registry = abc._get_dump(cls)[0] if "_abc_impl" in own else ()  # type: ignore[attr-defined]
    virtual = sorted((each() for each in registry), key=lambda each: each.__qualname__)
    metaclass = None if type(cls) is type(cls.__bases__[0]) else type(cls)  # it may have no name
    arguments = made, metaclass, cls.__name__, cls.__bases__, first
    return empty_class, arguments, (rest, virtual), None, None, fill_class


def empty_member(cls: type, base: Any, arguments: tuple[Any, ...], name: str) -> object:
    member = base.__new__(cls, *arguments)
    vars(member)["_name_"] = name  # its hash
    return member


def fill_member(member: object, attributes: dict[str, Any]) -> None:
    vars(member).update(attributes)


def reduce_member(member: enum.Enum) -> tuple[Any, ...]:
    """With the attributes that its class's __init__ gave it."""
    cls = type(member)
    base: Any = next((each for each in cls.__mro__ if "__getnewargs__" in vars(each)), object)
    arguments = cls, base, () if base is object else base.__getnewargs__(member), member._name_
    return empty_member, arguments, dict(vars(member)), None, None, fill_member
