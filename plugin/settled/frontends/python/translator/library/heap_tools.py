"""What the library's containers need of the heap."""

from functools import partial, reduce

from ..form import Const, Operand
from ..meaning import instances, records, values
from ..meaning.arithmetic import cast, integer, number
from ..meaning.builder import FALSE, ONE, Builder
from ..meaning.cases import by_forms, for_each_form
from ..meaning.comparisons import equal, same_item
from ..meaning.families import family_of
from ..meaning.objects import usable
from ..meaning.sharing import on_heap, refuse_if_constant
from ..meaning.texts import is_text
from ..meaning.values import Buffer, Class, Ref, Value, described, is_number
from ..places import Refusal
from ..primitives import ops
from ..scalars import DOUBLE, INT, sized
from .registry import Written, enter, handles
from .strings import hash_of
from .toolkit import tool
from .written import counters, deques, queues, rows, sets, stepping, tables

_HOMES = (tables, sets, counters, queues, rows, stepping)
_WORD = sized("uint64")
_GOLDEN = Const(0x9E3779B97F4A7C15, _WORD)  # Knuth's multiplier

enter("nothing", lambda b, *_, **__: None, "toolkit")
enter("changing", refuse_if_constant, "toolkit")
enter("keep_latest", lambda b, *given: b.call(Written(deques.keep_latest), *given), "toolkit")


@tool("container")
def container(b: Builder, name: str) -> Class:
    home = next(module for module in _HOMES if name in vars(module))
    with b.setting(block=[]):
        classes = b.call(Written(home.classes))
    assert isinstance(classes, tuple)
    return next(each for each in classes if isinstance(each, Class) and each.name == name)


def _new(name: str, b: Builder, /, *given: Value, **more: Value) -> Value:
    return b.call(container(b, name), *given, **more)


for _name in ("Queue", "LifoQueue", "PriorityQueue"):
    enter(_name, partial(_new, _name), "queue")
for _name in ("Counter", "OrderedDict"):
    enter(_name, partial(_new, _name), "collections")
enter("defaultdict", partial(_new, "DefaultDict"), "collections")
enter("frozenset", partial(_new, "FrozenSet"), "builtins")
enter("jumble", partial(_new, "Jumble"), "toolkit")
enter("split", lambda b, *given: b.call(Written(rows.split), *given), "toolkit")
enter("mixed_hash", lambda b, x, item: _mixed(b, cast(b, x, _WORD), _hash(b, item)), "toolkit")


@tool("buffer")
def _buffer(b: Builder, count: Value) -> Buffer:
    """Its indices are not checked."""
    pool = b.heap.pool((b.site, Buffer))
    return Buffer(pool, records.new_buffer(b, pool, integer(b, count)))


def _mixed(b: Builder, first: Operand, second: Operand) -> Operand:
    return b.op(ops.ADD, b.op(ops.MULTIPLY, first, _GOLDEN), second)


@for_each_form
def _hash(b: Builder, key: Value) -> Operand:
    """Equal keys give equal words. No result depends on which."""
    if isinstance(key, values.Maybe):
        return number(b, by_forms(b, key, partial(_hash, b)))
    if is_number(key):
        whole = cast(b, b.op(ops.CAST, key, type=INT), _WORD)
        if not key.type.is_float:
            return whole
        x = cast(b, key, DOUBLE)
        fraction = b.op(
            ops.MULTIPLY, b.op(ops.SUBTRACT, x, b.op(ops.TRUNC, x)), Const(2.0**52, DOUBLE)
        )
        return b.op(ops.ADD, whole, cast(b, b.op(ops.CAST, fraction, type=INT), _WORD))
    if is_text(key):
        return cast(b, hash_of(b, key), _WORD)
    if isinstance(key, values.Set) and key.kind == "frozenset":
        key = on_heap(b, key)
    cls = values.class_of(key)
    if cls and (own := cls.find("__hash__")) is not values.UNBOUND:
        if own is None:
            raise Refusal(f"a `{cls.name}` cannot be a key, as it has `==` and no hash.")
        with b.setting(is_hashing=True):
            return _hash(b, b.call(usable(own), key))
    if isinstance(key, tuple) and not isinstance(key, values.Items):
        if values.is_dataclass_object(key):
            instances.move_class_to_heap(b, key)
        else:
            return reduce(partial(_mixed, b), [_hash(b, each) for each in key] or [Const(0, _WORD)])
    if cls and not cls.is_container and isinstance(thing := on_heap(b, key), Ref):
        return cast(b, thing.address, _WORD)
    if key is None or isinstance(key, Class):
        return Const(0, _WORD)
    raise Refusal(f"{described(key)} cannot be a key.")


@tool("bucket")
def _bucket(b: Builder, key: Value, count: Value) -> Operand:
    """`count` is a power of two."""
    high = b.op(ops.SHIFT_RIGHT, b.op(ops.MULTIPLY, _hash(b, key), _GOLDEN), Const(32, _WORD))
    return b.op(ops.BIT_AND, cast(b, high, INT), b.op(ops.SUBTRACT, integer(b, count), ONE))


@handles("hash", "builtins")
def _builtin_hash(b: Builder, key: Value, /) -> Operand:
    if not b.is_hashing:
        raise Refusal("`hash` compiles only in a class's `__hash__`.")
    return cast(b, b.op(ops.SHIFT_RIGHT, _hash(b, key), Const(16, _WORD)), INT)


@tool("same_key")
@for_each_form
def _same_key(b: Builder, first: Value, second: Value) -> Operand:
    plain = (is_number(x) or type(x) is tuple for x in (first, second))
    if all(plain) and family_of(first) != family_of(second):
        return FALSE  # a NumPy number would be compared with each of the tuple's items
    return same_item(b, first, second)


@tool("matches")
@for_each_form
def _matches(b: Builder, item: Value, wanted: Value) -> Value:
    """A list takes an object to be equal to itself."""
    held = (x.value if isinstance(x, values.Maybe) else x for x in (item, wanted))
    if not all(map(values.is_instance, held)):
        return equal(b, item, wanted)
    if isinstance(item, values.Maybe):
        return by_forms(b, item, lambda form: _matches(b, form, wanted))
    if isinstance(wanted, values.Maybe):
        return by_forms(b, wanted, partial(_matches, b, item))
    return same_item(b, item, wanted)
