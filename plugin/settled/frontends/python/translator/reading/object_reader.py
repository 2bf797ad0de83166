"""Reads a function with its classes and objects whole, each as one thing.

An attribute is read only if some function has its name, and only that much of an object that is
never used but through such names. So data and methods that a model cannot reach cost nothing.
"""

import ast
import enum
import inspect
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from settled.calls.installed import is_installed_class
from settled.errors import SettledError

from . import classes, members
from .assigned import Variable, assigned_by
from .capsule import (
    FAMILY,
    GENERATED,
    LARGEST_CONSTANT,
    LEFT_OVER,
    MEMBER,
    SCRATCH,
    THING,
    TRAITS,
    UNREAD,
    Constant,
    Source,
)
from .generated import written_out
from .libraries import StandIn, display_name, is_from_library, is_library, without_numba
from .names import declared_global, read_by
from .reader import Paths, Reader, paths_in
from .scratch import emptied_first, only_added_to
from .trees import class_around

_ITSELF = ""  # among paths, for a use that is not the reading of an attribute
_LEFTOVER = object()  # in place of whatever a variable holds that a function assigns


@dataclass
class _Thing:
    number: int
    value: Any
    read: dict[str, Constant]
    unread: dict[str, Any]
    is_open: bool = False  # any function may come by it


def _attribute_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(attr=name) | ast.Constant(value=str(name)):  # as for getattr
            return [name]
    return node.kwd_attrs if isinstance(node, ast.MatchClass) else []


def _order_of(value: object) -> str:
    """For a set's items, whose own order varies with their hashes."""
    if type(value) in (int, float, str, bool, type(None)) or isinstance(
        value, enum.Enum | np.generic
    ):
        return repr(value)
    if isinstance(value, tuple):
        return repr(list(map(_order_of, value)))
    raise SettledError("a set of objects has no certain order.")


class ObjectReader(Reader):
    def __init__(self, model: FunctionType, assigned: set[Variable]) -> None:
        """It adds to `assigned`, and its capsule is of no use if it has."""
        super().__init__()
        self.assigned, self._known_assigned = assigned, len(assigned)
        self._emptied: set[int] = set()
        self._scratch: dict[int, int] = {}
        self._package = str(model.__module__).partition(".")[0]
        self._table: list[Constant] = []
        self._things: dict[int, _Thing] = {}
        self._named: set[str] = set()  # the attributes that some function may read
        self._waiting: dict[str, list[_Thing]] = defaultdict(list)  # for their names to be so
        self._steps: deque[Callable[[], object]] = deque()  # so that long chains need no recursion
        self._texts: dict[str, enum.Enum] = {}
        self._methods: dict[tuple[type, str], Constant] = {}
        self._module_attributes: list[tuple[ModuleType, Constant]] = []
        self._is_users: Callable[[type], bool] = cache(self._is_users_class)
        self._obstacle: Callable[[type], str] = cache(
            partial(members.obstacle_of, is_users=self._is_users)
        )

    def model(self, function: FunctionType, given: Mapping[str, object] | None = None) -> None:
        with suppress(SettledError):  # a helper without source
            self._emptied.update(map(id, emptied_first(function, self._is_assigned)))
        super().model(function)
        paths = paths_in((first := self.sources[0]).tree, _ITSELF)
        for name, value in (given or {}).items():
            own = {} if first.tree.args.kwarg else paths.get(name, {})
            first.given[name] = self.constant(value, own)
        while self._steps and len(self.assigned) == self._known_assigned:
            self._steps.popleft()()
        for thing in self._things.values():
            if thing.unread:
                self._table[thing.number][UNREAD] = list(thing.unread)
        self.sources[0].things.extend(self._table)
        self._share_globals()

    def _share_globals(self) -> None:
        shared = {(x.module, name) for x in self.sources for name in declared_global(x.tree)}
        for function, number in self._numbers.items():
            source = self.sources[number]
            names = self._names(source).difference(function.__code__.co_freevars)
            source.shared.extend(sorted(x for x in names if (source.module, x) in shared))
        for module, attributes in self._module_attributes:
            for name in attributes:
                if (self._modules.get(id(vars(module))), name) in shared:
                    attributes[name] = {"opaque": "a global of another module that can change"}

    def _is_users_class(self, cls: type) -> bool:
        if cls is StandIn or is_library(sys.modules.get(cls.__module__)):
            return False
        return cls.__module__.partition(".")[0] == self._package or not is_installed_class(cls)

    def _source(self, function: FunctionType) -> Source:
        return replace(super()._source(function), within=class_around(function.__code__))

    def _read_outside(
        self, function: FunctionType, source: Source, known: dict[str, object], paths: Paths
    ) -> None:
        self.assigned.update(assigned_by(function, source, known))
        names = self._names(source).difference(function.__code__.co_freevars)
        assigned = {name for name in names if self._is_assigned(function, name)}
        known = known | dict.fromkeys(assigned, _LEFTOVER)
        logs = set(only_added_to(source.tree, known))
        self.assigned.update((id(known[name]), _ITSELF) for name in logs)
        super()._read_outside(function, source, known, paths)
        for name in source.outside:
            if name in logs or id(known[name]) in self._emptied:
                number = self._scratch.setdefault(id(known[name]), len(self._scratch))
                source.outside[name] = {SCRATCH: number, "of": type(known[name]).__name__}

    def _is_assigned(self, function: FunctionType, name: str) -> bool:
        return (id(function.__globals__), name) in self.assigned

    @property
    def has_leftovers(self) -> bool:
        return bool(self.assigned or self._emptied)

    def _names(self, source: Source) -> frozenset[str]:
        found = read_by(source.tree) | declared_global(source.tree)
        return found | {"__class__"} if "super" in found else found

    def _paths(self, source: Source) -> Paths:
        for node in ast.walk(source.tree):
            for name in _attribute_names(node):
                self._name(name)
        return paths_in(source.tree, _ITSELF)

    def _name(self, name: str) -> None:
        self._named.add(name)
        self._steps += (partial(self._read, thing, name) for thing in self._waiting.pop(name, ()))

    def constant(self, value: Any, paths: Paths) -> Constant:
        """What cannot be read is refused only if the model uses it."""
        if type(value) in (int, float, str, bool, type(None)):
            return value
        try:
            return self._whole(value, paths)
        except Exception:  # reading a library's object, or a property, runs any code
            what = getattr(value, "__name__", "") if isinstance(value, FunctionType) else ""
            return {"opaque": f"`{what or type(value).__name__}`, whose definition cannot be read"}

    def _whole(self, value: Any, paths: Paths) -> Constant:
        cls = type(value)
        if (
            value is _LEFTOVER
            or id(value) in self._emptied
            or (id(value), _ITSELF) in self.assigned
        ):
            return {"opaque": LEFT_OVER}
        if value is NotImplemented:
            return {"library": "builtins.NotImplemented"}
        if name := display_name(value):
            return {"library": name}
        if cls is classes.CACHED:
            return {"cached": self.constant(value.__wrapped__, {})}
        if cls is partial:
            return {"partial": self._each((value.func, value.args, value.keywords))}
        if isinstance(value, np.ndarray) and value.size > LARGEST_CONSTANT:
            return {"opaque": f"an array of more than {LARGEST_CONSTANT:,} items"}
        if isinstance(value, type) and self._is_users(value):
            for name in dir(value) if hasattr(value, FAMILY) else ():  # a model may call any
                self._name(name)
            return self._reached(self._class(value), paths)
        if self._is_users(cls):
            if members.enum_kind(cls, self._is_users) and not classes.changed_methods(value):
                return {MEMBER: value._name_, "of": self.constant(cls, {})}
            if not (self._obstacle(cls) or isinstance(value, BaseException)):
                return self._reached(self._instance(value), paths)
        if inspect.ismethod(value) and (bound := self._bound(value)):
            return bound
        if cls in (list, dict, set, frozenset, deque, defaultdict):
            return self._container(value)
        found = super().constant(value, {name: x for name, x in paths.items() if name != _ITSELF})
        if isinstance(value, ModuleType) and "attributes" in found:
            self._module_attributes.append((value, found["attributes"]))
        return found

    def _bound(self, method: Any) -> Constant:
        owner, name = method.__self__, method.__name__
        cls = owner if isinstance(owner, type) else type(owner)
        found = inspect.getattr_static(owner, name, None)
        if not self._is_users(cls) or getattr(found, "__func__", found) is not method.__func__:
            return None
        self._name(name)
        return {"method": name, "of": self.constant(owner, {})}

    def _new(self, value: object, entry: Constant, key: str, parts: dict[str, Any]) -> _Thing:
        thing = _Thing(len(self._table), value, entry.setdefault(key, {}) if key else {}, parts)
        self._things[id(value)] = thing
        self._table.append(entry)
        return thing

    def _container(self, value: Any) -> Constant:
        if id(value) not in self._things:
            items = sorted(value, key=_order_of) if isinstance(value, set | frozenset) else value
            self._new(value, entry := {}, "", {})
            self._steps.append(lambda: entry.update(self._contents(value, items)))
        return {THING: self._things[id(value)].number}

    def _contents(self, value: Any, items: Any) -> Constant:
        if isinstance(value, deque):
            return {"deque": self._each(items), "most": value.maxlen}
        if isinstance(value, set | frozenset):
            return {"set": self._each(items), "is_frozen": isinstance(value, frozenset)}
        found = self._data(value, {})
        if isinstance(value, defaultdict):
            found["factory"] = self.constant(value.default_factory, {})
        return found

    def _instance(self, value: object) -> _Thing:
        if id(value) not in self._things:
            entry = {"object": {THING: self._class(type(value)).number}}
            self._new(value, entry, "attributes", members.attributes_of(value))
        return self._things[id(value)]

    def _class(self, cls: type) -> _Thing:
        if id(cls) not in self._things:
            bases = [self._class(base) for base in cls.__mro__[1:] if self._is_users(base)]
            entry = {
                "type": cls.__name__,
                "bases": [{THING: base.number} for base in bases],
                "fields": members.fields_of(cls),
                "raises_as": members.exceptions_in(cls),
                "is_frozen": members.is_frozen(cls),
                "is_tuple": issubclass(cls, tuple),
                "obstacle": self._obstacle(cls),
            }
            owners = {cls, *(base.__name__.lstrip("_") for base in cls.__mro__)}
            assigned = {name: _LEFTOVER for owner, name in self.assigned if owner in owners}
            parts = dict(sorted((members.members_of(cls) | assigned).items()))
            self._new(cls, entry, "members", parts)
        return self._things[id(cls)]

    def _lineage(self, thing: _Thing) -> list[_Thing]:
        """Where its attributes are looked for."""
        is_class = isinstance(thing.value, type)
        order = (thing.value if is_class else type(thing.value)).__mro__
        return [thing] * (not is_class) + [self._class(x) for x in order if self._is_users(x)]

    def _reached(self, thing: _Thing, paths: Paths) -> Constant:
        lineage = self._lineage(thing)
        found = (inspect.getattr_static(thing.value, name, None) for name in paths)
        is_passed_on = any(hasattr(type(each), "__get__") for each in found) or _ITSELF in paths
        for each in lineage:
            self._steps += (partial(self._read, each, name) for name in paths)
            if is_passed_on or not paths or type(thing.value) is enum.EnumType:
                self._steps.append(partial(self._throw_open, each))
        return {THING: thing.number}

    def _throw_open(self, thing: _Thing) -> None:
        if thing.is_open:
            return
        thing.is_open, value = True, thing.value
        fields = members.fields_of(value if isinstance(value, type) else type(value))
        for name in list(thing.unread):
            if name in self._named or name in fields or members.is_special(name):
                self._read(thing, name)
            else:
                self._waiting[name].append(thing)
        if classes.is_record_class(value) and not classes.unsupported_in(value, making=True):
            self._table[thing.number]["record"] = self._record_class(value)
        elif isinstance(value, type) and (kind := members.enum_kind(value, self._is_users)):
            self._table[thing.number] |= self._enum(value, kind)

    def _read(self, thing: _Thing, name: str) -> None:
        if name in thing.unread:
            part = thing.unread.pop(name)
            is_class = isinstance(thing.value, type)
            found = self._member(thing.value, name, part) if is_class else self.constant(part, {})
            thing.read[name] = found

    def _member(self, cls: type, name: str, member: Any) -> Constant:
        if type(member) in (staticmethod, classmethod):
            return {"how": type(member).__name__, "does": self._each([member.__func__])}
        if type(member) is property:
            return {"how": "property", "does": self._each([member.fget, member.fset])}
        if generated := written_out(cls, name, member):
            if (cls, name) not in self._methods:
                self._methods[cls, name] = {"function": len(self.sources)}
                source = Source(
                    name, f"<{cls.__name__}.{name}>", 1, generated.text, module=GENERATED
                )
                self.sources.append(source)
                self._paths(source)
                for key in sorted(read_by(source.tree) & generated.outside.keys()):
                    source.outside[key] = self.constant(generated.outside[key], {})
                source.defaults.update(
                    {k: self.constant(x, {}) for k, x in generated.defaults.items()}
                )
            return self._methods[cls, name]
        member = without_numba(member)
        is_plain = isinstance(member, FunctionType) and not is_from_library(member)
        if is_plain or not hasattr(type(member), "__get__"):
            return self.constant(member, {})
        return {"opaque": f"a `{name}` that is not a plain function of yours"}

    def _traits(self, cls: type) -> Constant:
        if not self._is_users(cls):
            return super()._traits(cls)
        link, is_tuple = self.constant(cls, {}), issubclass(cls, tuple)
        owners = [base for base in cls.__mro__ if self._is_users(base)]
        own = {
            name: (x, part) for x in owners[::-1] for name, part in members.members_of(x).items()
        }
        if is_tuple and own.keys() <= {"__match_args__"}:
            return {"of": link}
        methods = {
            name: each if isinstance(each, list) else self._member(own[name][0], name, each)
            for name, each in classes.operators_of(cls).items()
        }
        number = self._classes.setdefault(cls, len(self._classes))
        return {"of": link, TRAITS: {"number": number, "is_tuple": is_tuple, "methods": methods}}

    def _enum(self, cls: Any, kind: str) -> Constant:
        def described(member: enum.Enum) -> Constant:
            own = {k: x for k, x in vars(member).items() if not (k[0] == k[-1] == "_")}
            parts = own | {"name": member._name_, "value": member._value_}
            return {name: self.constant(part, {}) for name, part in parts.items()}

        if any(map(classes.changed_methods, cls)):
            return {}
        texts = [str(each) if kind == "Enum" else None for each in cls]
        for text, member in zip(texts, cls, strict=True):
            if text is not None and self._texts.setdefault(text, member) is not member:
                return {}  # a member is held as its text
        names = {name: member._name_ for name, member in cls.__members__.items()}
        return {"enum": kind, "items": list(map(described, cls)), "texts": texts, "names": names}
