"""How a value lies in words: in a field, as a list's item, or as a subroutine's argument.

A slot widens as the walks put values into it. It has words for each family that it has met, and a
tag if those are several. What is the same in every sample takes no words.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..form import Const, Operand, Region, Var
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT, Type, joined
from . import texts, values
from .arithmetic import converted, number
from .builder import ANY_LENGTH, Builder, fitting
from .families import Remake, family_of, is_constant, tag_of, taken_apart
from .memory import stored
from .sharing import is_shared_by_address, join_pools, on_heap, pool_of
from .values import UNBOUND, Either, Maybe, Pool, Ref, Value, View, Word, described

Words = dict[Region, Operand]
Reading = Callable[[Region], Operand]


class _Part(Protocol):
    """A slot's words for one family."""

    def regions(self) -> Iterator[Region]: ...

    def pack(self, b: Builder, value: Value) -> Words: ...

    def unpack(self, b: Builder, read: Reading) -> Value: ...


@dataclass(eq=False)
class _Number:
    type: Type
    constant: Const | None
    source: tuple[values.Site, frozenset[str]] | None  # if one place gives it, from parameters
    region: Region
    given: frozenset[Type] = frozenset()  # the types that `type` stands for

    def regions(self) -> Iterator[Region]:
        yield from () if self.constant else (self.region,)

    def pack(self, b: Builder, value: Value) -> Words:
        x, held = number(b, value), self.constant
        b.heap.learn(self, "given", self.given | b.own_types.get(x, {x.type}))
        if (
            held
            and isinstance(x, Const)
            and (held.type, repr(held.value)) == (x.type, repr(x.value))
        ):
            return {}
        b.heap.learn(self, "constant", None)
        if not isinstance(x, Var) or self.source != (b.site, x.params):
            b.heap.learn(self, "source", None)
        b.heap.learn(self, "type", joined(self.type, x.type, b.real))
        if self.region.type != self.type:
            self.region = Region(self.type)
        return {self.region: fitting(converted(b, x, self.type))}

    def unpack(self, b: Builder, read: Reading) -> Value:
        x = self.constant or read(self.region)
        if isinstance(x, Var):
            b.own_types[x] = self.given
        if isinstance(x, Var) and self.source:
            x.params = self.source[1]
        return x


@dataclass(eq=False)
class _Text:
    options: frozenset[str] = frozenset()
    letters: frozenset[str] | None = None  # once it has had a Text
    unread: frozenset[values.Site] = frozenset()
    region: Region = field(default_factory=lambda: Region(INT))
    length: Region = field(default_factory=lambda: Region(INT))

    def regions(self) -> Iterator[Region]:
        if not self.unread:
            is_built = self.letters is not None
            yield from (self.region, self.length)[: 2 if is_built else len(self.options) > 1]

    def pack(self, b: Builder, value: Value) -> Words:
        b.heap.learn(self, "unread", (self.unread | texts.unread_sites(value)) - b.heap.examined)
        if self.unread:
            return {}
        if isinstance(value := texts.known(b, value), values.Text) or self.letters is not None:
            b.heap.learn(self, "letters", texts.held_letters(value).union(self.letters or ()))
            text = texts.as_text(b, value)
            return {self.region: text.start, self.length: text.length}
        b.heap.learn(self, "options", values.joined_options(self.options, values.options_of(value)))
        return dict.fromkeys(self.regions(), b.code_of(value))

    def unpack(self, b: Builder, read: Reading) -> Value:
        b.heap.learn(self, "unread", self.unread - b.heap.examined)
        if self.unread:
            return values.Unread(self.unread)
        if self.letters is not None:
            return values.Text(read(self.region), read(self.length), self.letters)
        if len(self.options) > 1:
            return Word(read(self.region), self.options)
        return min(self.options, default="")  # if it has none, a later walk will


@dataclass(eq=False)
class _Several:
    slots: list["Slot"]
    remake: Remake

    def regions(self) -> Iterator[Region]:
        return (region for slot in self.slots for region in slot.regions())

    def pack(self, b: Builder, value: Value) -> Words:
        apart = taken_apart(b, value)
        assert apart
        pairs = zip(self.slots, apart[0], strict=True)
        return {region: x for slot, part in pairs for region, x in slot.pack(b, part).items()}

    def unpack(self, b: Builder, read: Reading) -> Value:
        return self.remake([slot.unpack(b, read) for slot in self.slots])


@dataclass(eq=False)
class _Static:
    """Such as the generator, or None."""

    value: Value

    def regions(self) -> Iterator[Region]:
        yield from ()

    def pack(self, b: Builder, value: Value) -> Words:
        return {}

    def unpack(self, b: Builder, read: Reading) -> Value:
        return self.value


@dataclass(eq=False)
class _Address:
    """One constant stays what it is. Anything else must lie on the heap."""

    held: Value  # the constant, or one of the things
    pool: Pool | None = None
    region: Region = field(default_factory=lambda: Region(INT))
    extents: list["Slot"] = field(default_factory=list)  # an array's shape and strides

    def regions(self) -> Iterator[Region]:
        if self.pool:
            yield self.region
            yield from (region for slot in self.extents for region in slot.regions())

    def pack(self, b: Builder, value: Value) -> Words:
        if value is self.held and not self.pool and is_constant(value):
            return {}
        pool = pool_of(b, thing := on_heap(b, value))
        if not self.pool:
            self.pool, self.held, b.heap.has_changed = pool, thing, True
        join_pools(b, self.pool, pool)
        if isinstance(thing, Ref):
            return {self.region: thing.address}
        extents = [*thing.shape, *map(values.as_operand, thing.strides)]
        self.extents = self.extents or [Slot() for _ in extents]
        words = {self.region: thing.offset}
        for slot, extent in zip(self.extents, extents, strict=True):
            words |= slot.pack(b, converted(b, extent, INT))
        return words

    def unpack(self, b: Builder, read: Reading) -> Value:
        if not self.pool:
            return self.held
        pool, address = self.pool.root, read(self.region)
        if isinstance(self.held, Ref):
            return replace(self.held, pool=pool, address=address)
        assert pool.region
        extents, rank = [number(b, x.unpack(b, read)) for x in self.extents], len(self.extents) // 2
        shape = tuple(b.bounded(length, ANY_LENGTH) for length in extents[:rank])
        return View(pool.region, address, shape, tuple(map(values.as_stride, extents[rank:])))


@dataclass(eq=False)
class Slot:
    keeps_numbers: bool = True  # it is worth a walk to try whether a number is the only one
    is_read: bool = False  # otherwise it takes no room
    _parts: dict[Hashable, _Part] = field(default_factory=dict)
    _tag: Region = field(default_factory=lambda: Region(INT))

    @property
    def is_empty(self) -> bool:
        return not self._parts.keys() - {UNBOUND}

    @property
    def families(self) -> set[Hashable]:
        return set(self._parts)

    @property
    def may_be_unbound(self) -> bool:
        return UNBOUND in self._parts

    @property
    def holds_addresses(self) -> bool:
        return any(
            isinstance(part, _Address)
            or (isinstance(part, _Text) and part.letters is not None)
            or (isinstance(part, _Several) and any(slot.holds_addresses for slot in part.slots))
            for part in self._parts.values()
        )

    def regions(self) -> Iterator[Region]:
        yield from (self._tag,) * (len(self._parts) > 1)
        for part in self._parts.values():
            yield from part.regions()

    def _new_part(self, b: Builder, value: Value) -> _Part:
        if values.is_number(value):
            kept = value if self.keeps_numbers else None
            source = (b.site, kept.params) if isinstance(kept, Var) and kept.params else None
            constant = kept if isinstance(kept, Const) else None
            return _Number(value.type, constant, source, Region(value.type))
        if texts.is_text(value):
            return _Text()
        if is_shared_by_address(value):
            return _Address(value)
        if apart := taken_apart(b, value):
            return _Several([Slot(self.keeps_numbers) for _ in apart[0]], apart[1])
        if isinstance(value, values.Stream):
            b.move_to_heap(value.sites)
        if isinstance(value, values.Stream | values.Counted | values.TeamRange | slice):
            raise Refusal(f"{described(value)} cannot be kept here.", "Wrap it in list(...).")
        return _Static(value)

    def _forms(self, b: Builder, value: Value) -> tuple[Operand, dict[Hashable, Value]]:
        if isinstance(value, Either):
            return value.tag, value.options
        if not isinstance(value, Maybe):
            return tag_of(b, family := family_of(value)), {family: value}
        tag, options = self._forms(b, value.value)
        absent = UNBOUND if value.unbound else None
        return b.op(ops.SELECT, value.present, tag, tag_of(b, absent)), options | {absent: absent}

    def pack(self, b: Builder, value: Value) -> Words:
        """Only the words that matter for this value."""
        tag, options = self._forms(b, stored(b, value))
        words: Words = {}
        for family, each in options.items():
            part = self._parts.get(family) or self._new_part(b, each)
            words |= part.pack(b, each)  # which may start the walk again, and must then leave none
            if family not in self._parts:
                self._parts[family], b.heap.has_changed = part, True
        return words | ({self._tag: tag} if len(self._parts) > 1 else {})

    def unpack(self, b: Builder, read: Reading) -> Value:
        """The value if it is bound. See `is_bound`."""
        options = {
            family: part.unpack(b, read)
            for family, part in self._parts.items()
            if family is not None and family is not UNBOUND
        }
        if not options:
            return None
        if len(options) == 1 and None not in self._parts:
            return next(iter(options.values()))
        tag = read(self._tag)
        value = Either(tag, options) if len(options) > 1 else next(iter(options.values()))
        if None not in self._parts:
            return value
        return Maybe(value, b.test(ops.NOT_EQUAL, tag, tag_of(b, None)), unbound=False)

    def is_bound(self, b: Builder, read: Reading) -> Operand:
        if self.is_empty or not self.may_be_unbound:
            return b.number(not self.is_empty)
        return b.test(ops.NOT_EQUAL, read(self._tag), tag_of(b, UNBOUND))
