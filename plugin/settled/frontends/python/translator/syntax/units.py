"""A capsule's functions, classes and constants, as values."""

from settled.calls.signature.kinds import MODULES

from ..form import Const, constant
from ..meaning import values
from ..meaning.builder import Builder
from ..meaning.memory import constant_array
from ..meaning.sources import library_value
from ..meaning.values import Opaque, Value
from ..reading.capsule import DRAWS, MEMBER, READ_AS, TRAITS, Constant, Source, unpacked
from ..scalars import Type, of_data
from .scopes import Closure

_LARGEST_CONSTANT = 1 << 20


def data_type(b: Builder, dtype: str) -> Type:
    """Of an array from outside, whose floats are the model's own unless they are narrower."""
    return b.real.numpy if dtype == "float64" else of_data(dtype)


class Unit:
    def __init__(self, b: Builder, sources: list[Source], is_library: bool = False) -> None:
        self._b, self.sources, self.is_library = b, sources, is_library
        self._made: dict[int, Value] = {}
        self._functions: dict[int, Closure] = {}

    def function(self, number: int) -> Closure:
        if number not in self._functions:
            source = self.sources[number]
            self._functions[number] = made = Closure(source.tree, source, self, {})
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
            self._made[id(given)] = self._new(given)
        return self._made[id(given)]

    def _each(self, given: dict[str, Constant]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in given.items()}

    def _behaviour(self, traits: Constant) -> values.Behaviour | None:
        if not traits:
            return None
        return values.Behaviour(**traits | {"methods": self._each(traits["methods"])})

    def _new(self, given: Constant) -> Value:
        traits = given.get(TRAITS, {})
        if READ_AS in traits:
            return self.value(traits[READ_AS])
        if MEMBER in given:
            return values.Member(given[MEMBER])
        if DRAWS in given:
            return values.Generator(given[DRAWS])
        match given:
            case {"method": name, "of": owner}:
                generator = self.value(owner)
                return (
                    generator if isinstance(generator, Opaque) else values.Method(generator, name)
                )
            case {"array": dtype}:
                array, type = unpacked(given), data_type(self._b, dtype)
                if array.size > _LARGEST_CONSTANT:
                    return Opaque(f"an array of more than {_LARGEST_CONSTANT:,} items")
                if not array.shape:
                    return constant(array.item(), type)
                made = constant_array(array, type)
                if not traits.get("in_order", True):
                    self._b.unordered.add(made.storage)
                return made
            case {"named": items, "fields": fields}:
                return values.Named(map(self.value, items), tuple(fields), self._behaviour(traits))
            case {"tuple": items}:
                return tuple(map(self.value, items))
            case {"list": items}:
                return values.Items(map(self.value, items), frozenset())
            case {"dict": items, "keys": keys}:
                entries = zip(map(_key, map(self.value, keys)), map(self.value, items), strict=True)
                return values.Record(dict(entries), frozenset(), **traits)
            case {"complex": parts}:
                return values.Complex(*map(self._b.number, parts))
            case {"range": ends}:
                return self._b.call(values.Library("builtins.range"), *map(self.value, ends))
            case {"class": name, "fields": fields, "defaults": defaults}:
                behaviour = self._behaviour(traits)
                return values.TupleClass(name, tuple(fields), self._each(defaults), behaviour)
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


def _key(value: Value) -> values.Key:
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    return value.value if isinstance(value, Const) else value
