"""A capsule's functions, classes and constants, as values."""

from settled.calls.signature.kinds import MODULES

from ..form import Const, constant
from ..library.callables import made_partial
from ..library.formatting import shown_otherwise
from ..meaning import values
from ..meaning.builder import Builder
from ..meaning.memory import constant_array
from ..meaning.sources import library_value
from ..meaning.values import Opaque, Value
from ..reading.capsule import (
    DRAWS,
    HAS_DEFAULT,
    LARGEST_CONSTANT,
    MEMBER,
    READ_AS,
    THING,
    TRAITS,
    UNREAD,
    Constant,
    Source,
    unpacked,
    with_objects,
)
from ..scalars import INT, Type, of_data
from .scopes import Closure


def data_type(b: Builder, dtype: str) -> Type:
    """Of an array from outside, whose floats are the model's own unless they are narrower."""
    return b.real.numpy if dtype == "float64" else of_data(dtype)


class Unit:
    def __init__(self, b: Builder, sources: list[Source], is_library: bool = False) -> None:
        self._b, self.is_library = b, is_library
        self.sources = with_objects(sources) if is_library else sources
        b.heap.shown_otherwise |= shown_otherwise(sources)
        self._classes: dict[int, values.Class] = {}
        self._made: dict[int, Value] = {}
        self._functions: dict[int, Closure] = {}

    def function(self, number: int) -> Closure:
        if number not in self._functions:
            source = self.sources[number]
            self._functions[number] = made = Closure(source.tree, source, self, {})
            if "__class__" in source.outside:  # `super()` needs the Class of a TupleClass too
                cell = source.outside["__class__"]
                self._made[id(cell)] = self._class(cell) if THING in cell else self.value(cell)
            made.defaults.update(self._each(source.defaults))
        return self._functions[number]

    def value(self, given: Constant) -> Value:
        if isinstance(given, list):  # the fields that a dataclass compares
            return tuple(given)
        if isinstance(given, int | float):
            return self._b.number(given)
        if isinstance(given, str | None):
            return given
        if id(given) not in self._made:
            if "list" in given or "dict" in given:
                self._made[id(given)] = Opaque("an object that contains itself")
            self._made[id(given)] = self._new(given)
        return self._made[id(given)]

    def _each(self, given: dict[str, Constant]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in given.items()}

    def _behaviour(self, given: Constant) -> values.Behaviour | None:
        if not (traits := given.get(TRAITS)):
            return None
        cls = self._class(given["of"]) if "of" in given else None
        return values.Behaviour(**traits | {"methods": self._each(traits["methods"])}, cls=cls)

    def _parts(self, thing: Constant, key: str) -> dict[str, Value]:
        unread = Opaque("an attribute that no function names")
        return dict.fromkeys(thing.get(UNREAD, ()), unread) | self._each(thing[key])

    def _class(self, link: Constant) -> values.Class:
        if (number := link[THING]) not in self._classes:
            thing = self.sources[0].things[number]
            fields, raises_as = tuple(thing["fields"]), tuple(thing["raises_as"])
            obstacle = "" if "record" in thing and thing["is_tuple"] else thing["obstacle"]
            self._classes[number] = made = values.Class(
                thing["type"], (), {}, fields, raises_as, thing["is_frozen"], obstacle
            )
            made.bases = tuple(map(self._class, thing["bases"]))
            made.members.update(self._parts(thing, "members"))
        return self._classes[number]

    def _thing(self, link: Constant) -> Value:
        """It is known before its parts are made, as they may lead back to it."""
        if id(thing := self.sources[0].things[link[THING]]) in self._made:
            return self._made[id(thing)]
        if "type" not in thing and "object" not in thing:
            return self.value(thing)
        cls = self._class(thing.get("object", link))
        if id(thing) in self._made or "record" in thing:  # by a member of its class
            return self.value(thing.get("record", thing))
        if "enum" in thing:
            return self._enumeration(link[THING], thing, cls)
        if "type" in thing:
            return cls
        has_truth = any(cls.find(x) is not values.UNBOUND for x in ("__bool__", "__len__"))
        self._made[id(thing)] = made = values.Namespace(cls.name, {}, has_truth, cls=cls)
        made.attributes.update(self._parts(thing, "attributes"))
        return made

    def _enumeration(self, number: int, thing: Constant, cls: values.Class) -> Value:
        held = [
            item["value"] if text is None else text
            for text, item in zip(thing["texts"], thing["items"], strict=True)
        ]
        members = [_member(each, is_itself=thing["enum"] != "Enum") for each in held]
        self._made[id(thing)] = made = values.Enumeration(members)
        by_name = {item["name"]: each for item, each in zip(thing["items"], members, strict=True)}
        made.number, made.cls = number, cls
        made.names = {name: by_name[own] for name, own in thing["names"].items()}
        for member, item in zip(members, thing["items"], strict=True):
            vars(member)["membership"] = values.Membership(made, self._each(item))
        return made

    def _new(self, given: Constant) -> Value:
        traits = given.get(TRAITS, {})
        if READ_AS in traits:
            return self.value(traits[READ_AS])
        if THING in given:
            return self._thing(given)
        if MEMBER in given and "of" in given:
            if isinstance(enumeration := self.value(given["of"]), values.Enumeration):
                return enumeration.names[given[MEMBER]]
            return Opaque("a member of an Enum whose members print alike")
        if MEMBER in given:
            return values.Member(given[MEMBER])
        if DRAWS in given:
            return values.Generator(given[DRAWS])
        match given:
            case {"method": name, "of": owner}:
                held = self.value(owner)
                return held if isinstance(held, Opaque) else values.Method(held, name)
            case {"how": how, "does": functions}:
                return values.Descriptor(how, *map(self.value, functions))
            case {"set": items}:
                name = "frozenset" if given["is_frozen"] else "set"
                return values.Set(values.Items(map(self.value, items), frozenset()), name)
            case {"deque": items, "most": most} if most is None:
                return values.Items(map(self.value, items), frozenset())
            case {"deque": _}:
                return Opaque("a constant deque with a `maxlen`")
            case {"array": dtype}:
                array, type = unpacked(given), data_type(self._b, dtype)
                if array.size > LARGEST_CONSTANT:
                    return Opaque(f"an array of more than {LARGEST_CONSTANT:,} items")
                if not array.shape:
                    return constant(array.item(), type)
                made = constant_array(array, type)
                if not traits.get("in_order", True):
                    self._b.unordered.add(made.storage)
                return made
            case {"named": items, "fields": fields}:
                return values.Named(map(self.value, items), tuple(fields), self._behaviour(given))
            case {"tuple": items}:
                return tuple(map(self.value, items))
            case {"list": items}:
                return values.Items(map(self.value, items), frozenset())
            case {"dict": items, "keys": keys}:
                entries = zip(map(_key, map(self.value, keys)), map(self.value, items), strict=True)
                return values.Record(
                    dict(entries), frozenset(), **traits, has_default=HAS_DEFAULT in given
                )
            case {"cached": function}:
                cached = values.Library("toolkit.cached"), (self.value(function),)
                return made_partial(*cached, values.Record({}, frozenset()))
            case {"partial": parts}:
                return made_partial(*map(self.value, parts))
            case {"complex": parts}:
                return values.Complex(*map(self._b.number, parts))
            case {"range": ends}:
                return self._b.call(values.Library("builtins.range"), *map(self.value, ends))
            case {"class": name, "fields": fields, "defaults": defaults}:
                cls = self._class(given["of"]) if "of" in given else None
                parts = tuple(fields), self._each(defaults), self._behaviour(given), cls
                return values.TupleClass(name, *parts)
            case {"function": number}:
                return self.function(number)
            case {"library": name}:
                return library_value(name)
            case {"frozen": name, "given": parts}:
                return values.frozen(name, *map(self.value, parts))
            case {"namespace": name, "attributes": attributes}:
                kind = MODULES.get(name) if given["importable"] else None
                return values.Namespace(name, self._each(attributes), **traits, draws_as=kind)
        return Opaque(given["opaque"])


def _member(held: int | str, is_itself: bool) -> Value:
    if isinstance(held, int):
        return values.IntMember(held, INT)
    return values.TextMember(held) if is_itself else values.Member(held)


def _key(value: Value) -> values.Key:
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    return value.value if isinstance(value, Const) else value
