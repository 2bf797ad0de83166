"""What a Python expression stands for while the model is translated.

A number is an operand of the typed form. Strings, None, slices and tuples stand for themselves.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Final, Literal, Self, TypeAlias, TypeGuard

from settled.calls.signature.kinds import GeneratorKind

from ..form import Const, Operand, Region, Storage, Var
from ..places import Refusal
from ..reading.capsule import FAMILY
from ..scalars import INT, Type

if TYPE_CHECKING:
    from typing_extensions import TypeIs

# A new kind of value joins this union. mypy then asks for its case in `described`; it needs one in
# `_held_by` if it holds others, and in families.py if it can differ between paths.
Value: TypeAlias = (
    "Operand | Complex | str | Word | Maybe | Unbound | EllipsisType | Slice | Type"
    " | Array | List | tuple[Value, ...] | Record | Set | Counted | Stream | TeamRange | Facts"
    " | Routine | Library | Method | TupleClass | Namespace | Opaque | Generator | Seed"
    " | Class | Descriptor | Tallies | Ref | Either | Text | Unread | None"
)
Slice: TypeAlias = "slice[Value, Value, Value]"
Key: TypeAlias = "float | tuple[Key, ...] | Value"  # of a dict, with plain numbers for constants
# What holds on every path: that an iterator is spent or is not, that a kind of generator has had
# no seed, or that a new object has a field.
Facts: TypeAlias = "frozenset[Hashable]"
Index = tuple[Operand, ...]
Stride = int | Var  # only on the heap may the run decide it
Site = tuple[object, ...]  # where a list is made: its node, and those of the calls that lead there


def is_number(value: Value) -> "TypeIs[Operand]":
    return isinstance(value, Operand)


def bound(length: Operand) -> int:
    return int(length.value) if isinstance(length, Const) else length.most or 0


def as_operand(stride: Stride) -> Operand:
    return Const(stride, INT) if isinstance(stride, int) else stride


def as_stride(step: Operand) -> Stride:
    return step.integer if isinstance(step, Const) else step


@dataclass(frozen=True, eq=False)
class View:
    storage: Storage
    offset: Operand
    shape: Index
    strides: tuple[Stride, ...]

    @property
    def type(self) -> Type:
        return self.storage.type.numpy


class Listed(View):
    """A parameter that the function takes for a list or a tuple. It is held as an array."""


def as_listed(view: View) -> Listed:
    return Listed(view.storage, view.offset, view.shape, view.strides)


@dataclass(frozen=True, eq=False)
class Lazy:
    """An array whose items are worked out where they are used, so that loops fuse."""

    type: Type
    shape: Index
    item: Callable[[Index], Operand]
    reads: tuple[View, ...]
    in_order: bool = True  # NumPy is known to lay it out by rows
    same_as: Storage | None = None  # NumPy gives that array itself


Array = View | Lazy
Numeric = Operand | Array


def numeric(value: Value) -> Numeric:
    if isinstance(value, Numeric):
        return value
    raise Refusal(f"this must be a number or an array, and it is {described(value)}.")


@dataclass(frozen=True)
class Behaviour:
    """Of a dataclass, or of a NamedTuple that has operators of its own."""

    number: int
    is_tuple: bool
    # Functions; or for a comparison that `dataclass` has written, a tuple of the fields' names.
    methods: dict[str, Value] = field(compare=False)
    cls: "Class | None" = field(default=None, compare=False)


class Named(tuple[Value, ...]):
    """A NamedTuple, or a dataclass's object."""

    fields: tuple[str, ...]
    behaviour: Behaviour | None
    # The attributes of a result of SciPy's that are not its items. They are lost where paths meet.
    extras: tuple[tuple[str, Value], ...] = ()

    def __new__(
        cls, items: Iterable[Value], fields: tuple[str, ...], behaviour: Behaviour | None = None
    ) -> Self:
        made = super().__new__(cls, items)
        made.fields, made.behaviour = fields, behaviour
        return made


FROZEN: Final = Behaviour(-1, is_tuple=False, methods={})


def frozen(name: str, arguments: Value, keywords: Value) -> Named:
    """A frozen distribution of scipy.stats. Its arguments can differ between paths."""
    entries = keywords.entries if isinstance(keywords, Record) else {}
    named = Named(entries.values(), tuple(map(str, entries)))
    return Named((Library(name), arguments, named), ("dist", "args", "kwds"), FROZEN)


class Enumeration(tuple[Value, ...]):
    """An Enum, as the tuple of its members."""

    number: int
    cls: "Class"
    names: dict[str, Value]  # with aliases


@dataclass(frozen=True, eq=False)
class Membership:
    of: Enumeration
    attributes: dict[str, Value]  # with `name` and `value`


class Member(str):
    """Of an Enum. It is equal to itself alone, and has no order."""

    membership: Membership | None = None


class TextMember(str):
    """Of an Enum whose members are strings."""

    membership: Membership


class IntMember(Const):
    """Of an Enum whose members are integers. Where paths meet it becomes any integer."""

    membership: Membership


def membership_of(value: Value) -> Membership | None:
    return value.membership if isinstance(value, Member | TextMember | IntMember) else None


def fields_of(value: Value) -> tuple[str, ...]:
    return value.fields if isinstance(value, Named) else ()


def behaviour_of(value: Value) -> Behaviour | None:
    return value.behaviour if isinstance(value, Named) else None


def is_dataclass_object(value: Value) -> TypeGuard[Named]:
    return (behaviour := behaviour_of(value)) is not None and not behaviour.is_tuple


def refuse_as_sequence(value: Value) -> None:
    """For what is held as a tuple or a string, and is none."""
    if is_dataclass_object(value):
        raise Refusal("a dataclass is not a sequence.")
    if isinstance(value, Member):
        raise Refusal("an Enum's member is not a string.")


class Entries(tuple[Value, ...]):
    """A dict's keys, values or items, which in Python follow its changes."""

    record: "Record"


class SetLike(Entries):
    """Its keys or its items."""


class Items(tuple[Value, ...]):
    """A list that nothing has been seen to change."""

    sites: frozenset[Site]

    def __new__(cls, items: Iterable[Value], sites: frozenset[Site]) -> Self:
        made = super().__new__(cls, items)
        made.sites = sites
        return made


@dataclass(frozen=True)
class ItemForm:
    """What a list holds: numbers or strings, tuples of those, or rows of one shape."""

    types: tuple[Type, ...]
    fields: tuple[str, ...] | None = None  # of a tuple; empty if it has no names
    row: tuple[int, ...] = ()
    nested: bool = False  # the rows are lists
    behaviour: Behaviour | None = None
    words: tuple[tuple[int, frozenset[str]], ...] = ()  # the columns of strings, and their options

    @property
    def is_numeric(self) -> bool:
        return not self.words and (not self.behaviour or self.behaviour.is_tuple)


@dataclass(frozen=True, eq=False)
class List:
    form: ItemForm
    columns: tuple[View, ...]  # one for each number of an item
    counter: Storage | None  # holds the length, if that can change
    sites: frozenset[Site]
    depth: int = 0  # of loops and branches, where it was made; -1 if paths differ on that
    whole: ItemForm | None = None  # of the list whose row it is

    @property
    def memory(self) -> tuple[View, ...]:
        if not self.counter:
            return self.columns
        return (*self.columns, View(self.counter, Const(0, INT), (Const(1, INT),), (1,)))


@dataclass(frozen=True, eq=False)
class Record:
    """A dict whose keys are constants. A change to it makes a new one."""

    entries: dict[Key, Value]
    # Shared by records that may be one object. A new dict has its own, and a constant has none.
    origins: frozenset[object] = field(default_factory=lambda: frozenset([object()]))
    counts: bool = False  # a Counter, whose operators are not a dict's
    has_default: bool = False  # a defaultdict, which makes the item of a missing key
    sites: frozenset[Site] = frozenset()
    has_order: bool = True  # otherwise the order of its keys depends on the path


@dataclass(eq=False)
class Pool:
    """Things on the heap that have one layout. After it has joined another, only `root` counts."""

    number: int
    cls: "Class | None" = None
    slots: dict[Any, Any] = field(default_factory=dict)  # see records.py
    region: Region | None = None  # of arrays' items
    has_constants: bool = False  # which no sample may change
    first_keys: tuple[Key, ...] | None = None  # of dicts that all start with the same
    is_uneven: bool = False  # the dicts do not
    joined: "Pool | None" = None

    @property
    def root(self) -> "Pool":
        return self.joined.root if self.joined else self


@dataclass(frozen=True, eq=False)
class Ref:
    """Something on the heap. Unless it is of a subclass, it is an object or a dict."""

    pool: Pool
    address: Operand

    @property
    def cls(self) -> "Class | None":
        return self.pool.root.cls


class HeapList(Ref):
    pass


class Buffer(Ref):
    """Bare items, of which the library makes its containers."""


@dataclass(frozen=True, eq=False)
class Either:
    """A value of one of several families. See families.py."""

    tag: Operand
    options: dict[Hashable, Value]


@dataclass(frozen=True, eq=False)
class Maybe:
    """A value that some paths leave None, or unbound."""

    value: Value
    present: Operand
    unbound: bool


@dataclass(frozen=True, eq=False)
class Word:
    """One of several strings."""

    code: Operand
    options: frozenset[str]


@dataclass(frozen=True, eq=False)
class Text:
    """A string that the run has built on the heap. See texts.py."""

    start: Operand
    length: Operand
    letters: frozenset[str]  # that it may have


@dataclass(frozen=True)
class Unread:
    """A string that nothing has been seen to examine."""

    sites: frozenset[Site]  # where it and its parts are made


NO_MEMBER: Final = "not a member"


def options_of(value: str | Word) -> frozenset[str]:
    return value.options if isinstance(value, Word) else frozenset([value])


def joined_options(held: frozenset[str], new: frozenset[str]) -> frozenset[str]:
    """If one text is an Enum's member only on some paths, a plain option is added to tell so."""
    kinds = {(x, (own := membership_of(x)) and own.of.number) for x in (*held, *new)}
    return held | new | ({NO_MEMBER} if len(kinds) > len(held | new) else set())


@dataclass(frozen=True, eq=False)
class Complex:
    """Two numbers, or two arrays in memory."""

    real: Numeric
    imag: Numeric


@dataclass(frozen=True, eq=False)
class Set:
    """It cannot be looped over, as the order would not be CPython's."""

    members: "List | Items | HeapList"
    kind: str = "set"  # or "frozenset"


class Routine:
    """A function in Python, whose body is walked at each call."""

    @property
    def family(self) -> Hashable:
        return self

    @property
    def is_constant(self) -> bool:
        return True

    @property
    def held(self) -> Iterable[Value]:
        return ()

    def taken_apart(self) -> tuple[Sequence[Value], Callable[[Sequence[Value]], Value]]:
        return (), lambda _: self


@dataclass(frozen=True)
class Opaque:
    """A constant that no kernel can hold. It is refused only where it is used."""

    description: str


@dataclass(frozen=True)
class Library:
    """A module or a function that settled knows by its full name."""

    name: str


@dataclass(eq=False, repr=False)
class Class:
    """One of the user's. A unit has one value for it, which its own members may lead back to."""

    name: str
    bases: tuple["Class", ...]  # the rest of its MRO, less object, ABC, Generic and built-in ones
    members: dict[str, Value]  # its own vars()
    fields: tuple[str, ...] = ()  # of a dataclass or a NamedTuple
    raises_as: tuple[str, ...] = ()  # the built-in exceptions in its MRO
    is_frozen: bool = False
    obstacle: str = ""  # why its members do not say what its objects do, as "its own `__new__`"

    @property
    def is_container(self) -> bool:
        return self.find(FAMILY) is not UNBOUND

    def find(self, name: str, after: "Class | None" = None) -> Value:
        """Along the MRO, or else UNBOUND."""
        order = (self, *self.bases)
        rest = order[order.index(after) + 1 :] if after else order
        return next((each.members[name] for each in rest if name in each.members), UNBOUND)


@dataclass(frozen=True)
class Descriptor:
    how: Literal["staticmethod", "classmethod", "property"]
    function: Value
    setter: Value = None


@dataclass(frozen=True, eq=False, repr=False)
class Namespace:
    """A constant object or one of the user's modules, with the attributes that were used."""

    name: str
    attributes: dict[str, Value]
    has_truth: bool = False  # its class decides whether it is true
    draws_as: GeneratorKind | None = None  # for np.random and random, which can serve as `rng`
    cls: Class | None = None  # of an object of the user's


@dataclass(frozen=True)
class TupleClass:
    name: str
    fields: tuple[str, ...]
    defaults: dict[str, Value]
    behaviour: Behaviour | None = None
    cls: Class | None = None


@dataclass(frozen=True)
class Method:
    owner: Value
    name: str
    after: Class | None = None  # the class whose `super()` gave it


def class_of(value: Value) -> Class | None:
    """Of an object of a class that is written in Python."""
    if isinstance(value, Ref | Namespace):
        return value.cls
    return behaviour.cls if (behaviour := behaviour_of(value)) else None


def is_instance(value: Value) -> TypeGuard[Ref | Namespace]:
    """Whether it has an identity, and its class's special methods give all of its meaning."""
    return isinstance(value, Ref | Namespace) and value.cls is not None


def is_container(value: Value) -> bool:
    return isinstance(value, Ref) and value.cls is not None and value.cls.is_container


@dataclass(frozen=True)
class Generator:
    """Any source of randomness. They all draw from the sample's stream."""

    kind: GeneratorKind = "Generator"  # the class whose methods it has
    noted: bool = True  # its draws go on a replay's tape


@dataclass(frozen=True)
class Seed:
    """The argument that stands for the sample's stream. It is no number that a kernel has."""


@dataclass(frozen=True)
class Tallies:
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Counted:
    """Something to loop over, whose items can be had by number."""

    count: Callable[[], Operand]
    item: Callable[[Operand], Value]
    once: bool = True  # an iterator, which a loop uses up
    held: tuple[Value, ...] = ()
    ends: tuple[Operand, ...] = ()  # of a range, with its step


@dataclass(frozen=True, eq=False)
class Stream:
    """A generator: it calls a loop's body for each of its items."""

    feed: Callable[[Callable[[Value], None]], None]
    spell_out: Callable[[], list[Value]]
    simplified: Callable[[], Value]  # to a tuple or a Counted, if it has one loop and no condition
    held: tuple[Value, ...] = field(default=(), kw_only=True)
    # Gives a like stream that may run over sets. What comes of their members passes the function.
    over_sets: "Callable[[Callable[[Value], Value]], Stream] | None" = field(
        default=None, kw_only=True
    )
    sites: frozenset[Site] = field(
        default=frozenset(), kw_only=True
    )  # if it can be an object instead
    varies: bool = field(default=False, kw_only=True)  # in length, so that it is not spelt out


@dataclass(frozen=True, eq=False)
class OneShot(Stream):
    """An iterator that can have a name. The variable ITERATORS knows whether it is spent."""

    items: Value


@dataclass(frozen=True)
class TeamRange:
    count: Operand


class Unbound(Enum):
    """In place of a variable that has no value."""

    UNBOUND = auto()


UNBOUND: Final = Unbound.UNBOUND


def like(model: tuple[Value, ...], items: Iterable[Value]) -> tuple[Value, ...]:
    if isinstance(model, Named):
        return Named(items, model.fields, model.behaviour)
    return Items(items, model.sites) if isinstance(model, Items) else tuple(items)


def _held_by(value: Value) -> Iterable[Value]:
    match value:
        case Entries():
            return (value.record,)
        case tuple():
            return value
        case Record(entries=by_key) | Either(options=by_key):
            return by_key.values()
        case Complex():
            return (value.real, value.imag)
        case Maybe(value=only) | Set(members=only) | Method(owner=only) | OneShot(items=only):
            return (only,)
        case Counted(held=several) | Stream(held=several):
            return several
        case List(memory=several) | Lazy(reads=several):
            return several
        case Routine():
            return value.held
    return ()


def parts(*values: Value) -> Iterator[Value]:
    """The values and all that they hold."""
    for value in values:
        yield value
        if inner := _held_by(value):
            yield from parts(*inner)


def storages_in(values: Iterable[Value]) -> set[Storage]:
    return {part.storage for part in parts(*values) if isinstance(part, View)}


def described(value: Value) -> str:
    match value:
        case Const() | Var():
            return {"b": "a bool", "f": "a float"}.get(value.type.kind, "an integer")
        case View() | Lazy():
            lengths = [str(n.value) if isinstance(n, Const) else "?" for n in value.shape]
            return f"an array of shape ({', '.join(lengths)})"
        case List() | Items() | HeapList():
            return "a list"
        case Ref():
            name = value.cls and value.cls.find(FAMILY)
            return f"a {name}" if isinstance(name, str) else f"a `{getattr(value.cls, 'name', '')}`"
        case Either():
            return " or ".join(map(described, value.options.values()))
        case Named() if value.behaviour is FROZEN:
            return "a frozen distribution"
        case Named() if value.behaviour:
            return f"an object with the fields {list(value.fields)}"
        case Enumeration():
            return f"`{value.cls.name}`"
        case tuple():
            return f"a tuple of {len(value)}"
        case Record():
            return f"a dict with the keys {list(value.entries)}"
        case Complex():
            return "complex"
        case Set():
            return "a set"
        case str() | Word() | Text() | Unread():
            return "a string"
        case Library() | Namespace() | TupleClass() | Class():
            return f"`{value.name}`"
        case Generator():
            return "the random generator"
        case Seed():
            return "the sample's seed"
        case Counted() | Stream() | TeamRange():
            return "an iterator"
        case Maybe():
            return f"{described(value.value)} or None"
        case None:
            return "None"
        case Method():
            return f"the method or unknown attribute `.{value.name}`"
        case slice():
            return "a slice"
        case Descriptor():
            return f"a {value.how}"
        case Routine() | Type() | Tallies() | Opaque() | EllipsisType() | Unbound() | frozenset():
            return "a function"
