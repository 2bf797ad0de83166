"""Objects of classes: making them, and their attributes and methods."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..places import Refusal, Unsupported
from . import records
from .arithmetic import number
from .builder import FALSE, Builder, Ended, Restart, kind_of
from .cells import read_outer, write_outer
from .control import branch
from .objects import usable
from .sharing import refuse_if_constant
from .values import (
    UNBOUND,
    Class,
    Descriptor,
    Library,
    Method,
    Named,
    Namespace,
    Ref,
    Routine,
    TupleClass,
    Value,
    class_of,
    described,
    is_container,
)

SUPER = "super()"  # as the name of a Method, whose attributes are those of the later classes


def as_class(value: Value) -> Class | None:
    return (
        value.cls if isinstance(value, TupleClass) else value if isinstance(value, Class) else None
    )


def _assigned(b: Builder, key: tuple[int, str]) -> frozenset[object]:
    found = b.variables.get(key)
    return found if isinstance(found, frozenset) else frozenset()


def _doubt(b: Builder, thing: Ref, key: tuple[int, str], names: list[object]) -> None:
    """These fields get a tag for whether they are bound, unless this object has them by now."""
    for name in (each for each in names if each not in _assigned(b, key)):
        records.slot_of(thing, name).pack(b, UNBOUND)


def expose_unfinished(b: Builder) -> None:
    """From here on, code that the walk does not follow may read the objects that are being made."""
    for thing, key in b.unfinished:
        _doubt(b, thing, key, list(records.fields_in(thing.pool)))


@contextmanager
def being_made(b: Builder, pool_key: object, cls: Class) -> Iterator[Ref]:
    """A field that every path assigns meanwhile, before anything reads it, needs no check later."""
    pool = b.heap.pool(pool_key, cls)
    made, key = Ref(pool, records.new_record(b, pool)), (b.new_scope(), "the fields so far")
    b.variables[key] = frozenset()
    if b.catcher and not cls.is_container:  # an exception may leave it half made
        _doubt(b, made, key, list(records.fields_in(pool)))
    with b.setting(unfinished=(*b.unfinished, (made, key))):
        yield made
    _doubt(b, made, key, list(records.fields_in(pool)))
    del b.variables[key]


def new_object(b: Builder, cls: Class, /, *arguments: Value, **keywords: Value) -> Ref:
    if cls.obstacle:
        raise Unsupported(f"the class `{cls.name}` does not compile: {cls.obstacle}.")
    with being_made(b, (b.site, cls), cls) as made:
        initialise(b, made, *arguments, **keywords)
    return made


def initialise(b: Builder, made: Ref, /, *arguments: Value, **keywords: Value) -> None:
    assert made.cls
    if made.cls.find("__init__") is not UNBOUND:
        b.call(Method(made, "__init__"), *arguments, **keywords)
    elif arguments or keywords:
        raise Refusal(f"`{made.cls.name}` takes no arguments.")


def set_own(b: Builder, thing: Ref, name: object, value: Value) -> None:
    key = next((key for made, key in b.unfinished if made is thing), None)
    is_new, is_steady = name not in thing.pool.root.slots, name not in b.heap.reassigned
    slot = records.slot_of(thing, name, bool(key) and is_steady and not is_container(thing))
    if key:
        b.variables[key] = _assigned(b, key) | {name}
    elif is_new:
        slot.pack(b, UNBOUND)
    records.set_field(b, thing, name, value)


def has_own(b: Builder, thing: Ref, name: object) -> Value:
    for made, key in b.unfinished:
        if made.pool.root is thing.pool.root and name in thing.pool.root.slots:
            _doubt(b, made, key, [name])
    return records.has_field(b, thing, name)


def class_member(b: Builder, cls: Class, name: str, after: Class | None = None) -> Value:
    """Or UNBOUND."""
    order = [cls, *cls.bases]
    for each in order[order.index(after) + 1 if after else 0 :]:
        if (each, name) in b.heap.cells:
            return read_outer(b, (each, name), f"{each.name}.{name}")
        if name in each.members:
            return usable(each.members[name])
    return UNBOUND


def of_class(b: Builder, owner: Value, name: str, after: Class | None = None) -> Value:
    """What the class of an object gives for the name, or a class itself."""
    cls = owner if isinstance(owner, Class) else class_of(owner)
    assert cls
    match member := class_member(b, cls, name, after):
        case Descriptor("staticmethod"):
            return usable(member.function)
        case Descriptor("classmethod"):
            return Method(cls, name, after)
        case Descriptor() if owner is not cls:
            return b.call(usable(member.function), owner)
        case Routine() if owner is not cls:
            return Method(owner, name, after)
    if member is not UNBOUND:
        return member
    if name in ("__class__", "__name__") and (owner is cls) == (name == "__name__"):
        return cls.name if owner is cls else cls
    if name == "__init__":
        return Library("toolkit.nothing")
    if name.startswith("__") or cls.is_container or not isinstance(owner, Ref):
        raise Unsupported(f"`{name}` of {described(owner)} is not supported.")
    b.insist(
        FALSE, f"AttributeError: the `{cls.name}` has no `{name}`", raises=kind_of(AttributeError)
    )
    raise Ended


def call_method(b: Builder, method: Method, /, *arguments: Value, **keywords: Value) -> Value:
    owner = method.owner
    cls = owner if isinstance(owner, Class) else class_of(owner)
    assert cls
    if (function := class_member(b, cls, method.name, method.after)) is UNBOUND:
        raise Unsupported(f"the method `{method.name}` of {described(owner)} is not supported.")
    function = usable(function.function) if isinstance(function, Descriptor) else function
    return b.call(function, owner, *arguments, **keywords)


def read_attribute(b: Builder, owner: Value, name: str) -> Value:
    cls = class_of(owner)
    assert cls
    member = cls.find(name)
    if not isinstance(owner, Ref) or (isinstance(member, Descriptor) and member.how == "property"):
        return of_class(b, owner, name)
    return branch(
        b,
        number(b, has_own(b, owner, name)),
        lambda: records.field_of(b, owner, name),
        lambda: of_class(b, owner, name),
    )


def move_class_to_heap(b: Builder, value: Value) -> None:
    """For a dataclass's object that has been held as its fields. Returns if that cannot help."""
    cls = class_of(value)
    if isinstance(value, Named) and cls and cls.fields and b.has_heap and cls not in b.heap.classes:
        b.heap.classes.add(cls)
        b.heap.pools.clear()
        raise Restart


def write_attribute(b: Builder, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Class):
        return write_outer(b, (owner, name), value)
    cls = class_of(owner)
    if cls and isinstance(member := cls.find(name), Descriptor) and member.how == "property":
        if member.setter is None:
            raise Refusal(f"the property `{name}` has no setter.")
        b.call(usable(member.setter), owner, value)
        return None
    is_being_made = any(made is owner for made, _ in b.unfinished)
    if cls and cls.is_frozen and not is_being_made:
        raise Refusal(f"a `{cls.name}` is frozen.")
    move_class_to_heap(b, owner)
    if isinstance(owner, Named) and cls and cls.fields:
        raise Refusal("a team or a chain cannot change an object.")
    if isinstance(owner, Namespace):
        raise Refusal(f"a change to {described(owner)} would outlive the sample.")
    if not (isinstance(owner, Ref) and cls) or (cls.is_container and not b.in_library):
        raise Refusal(f"an attribute of {described(owner)} cannot be assigned.")
    if not is_being_made:
        refuse_if_constant(b, owner)
    return set_own(b, owner, name, value)
