"""Arrays' memory: making it, reading it, and writing to it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from numpy.typing import NDArray

from ..form import (
    Assign,
    Const,
    If,
    Jump,
    Label,
    Load,
    Loop,
    Operand,
    Parallel,
    Region,
    Storage,
    Store,
    Var,
    constant,
)
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT, Type
from .arithmetic import cast, converted
from .builder import ANY_LENGTH, ONE, OUT_OF_MEMORY, ZERO, Builder, fitting, params_of
from .values import (
    Array,
    Index,
    Lazy,
    Stride,
    Value,
    View,
    as_operand,
    as_stride,
    bound,
    parts,
    storages_in,
)

TOO_LONG = (
    "MemoryError: a length of {} is more than there is room for; to keep the model compiled, "
    "raise `max_length` in @settled.model(...)"
)
MOST_THREAD_BYTES = 256 << 10  # a GPU reserves this for each of its threads
_MOST_ITEMS = 2**31 - 1
_MOST_UNROLLED = 4

V = TypeVar("V", bound=Value)


def length_of(b: Builder, length: Operand) -> Operand:
    """A number as an array's length, with a bound if only the run decides it."""
    if fixed := b.known(length):
        b.insist(b.number(fixed.value >= 0), "ValueError: the length {} is negative", fixed)
        return Const(max(fixed.integer, 0), INT)
    most = min(max(bound(length), 0) or b.room, ANY_LENGTH)
    b.insist(b.test(ops.LESS_EQUAL, ZERO, length), "ValueError: the length {} is negative", length)
    fault = OUT_OF_MEMORY if most == ANY_LENGTH else TOO_LONG
    b.insist(b.test(ops.LESS_EQUAL, length, Const(most, INT)), fault, length)
    return b.bounded(length, most)


def row_major(shape: Index) -> tuple[int, ...]:
    return tuple(math.prod(map(bound, shape[axis + 1 :])) for axis in range(len(shape)))


def times(b: Builder, stride: Stride, factor: Operand) -> Operand:
    return b.op(ops.MULTIPLY, factor, as_operand(stride), type=INT)


def scaled(b: Builder, stride: Stride, factor: int) -> Stride:
    return as_stride(times(b, stride, Const(factor, INT)))


def needs_heap(b: Builder, type: Type, shape: Index) -> bool:
    size = math.prod(map(bound, shape)) * type.size
    return b.makes_on_heap or (b.has_heap and (b.in_recursion or size > MOST_THREAD_BYTES))


def reserve(b: Builder, type: Type, shape: Index) -> View:
    """Room that is set aside before the run."""
    if (capacity := math.prod(map(bound, shape))) > _MOST_ITEMS:
        raise Refusal(f"an array of {capacity:,} items is too large.")
    shared = b.lessons.team and not b.in_element
    storage = Storage(type, capacity, shared=shared, sites=frozenset([b.site]))
    return View(storage, ZERO, shape, row_major(shape))


def _region(b: Builder, type: Type) -> Region:
    """Of the arrays that are made here."""
    pool = b.heap.pool((b.site, type.numpy))
    if not pool.region:
        pool.region = Region(type.numpy)
        b.heap.of_regions[pool.region] = pool
    return pool.region


def allocate(b: Builder, type: Type, shape: Index) -> View:
    if not needs_heap(b, type, shape):
        return reserve(b, type, shape)
    sizes = [size_of(b, shape[axis:]) for axis in range(len(shape) + 1)]
    address = b.allocate(sizes[0], holds_addresses=False)
    return View(_region(b, type), address, shape, tuple(map(as_stride, sizes[1:])))


def outside_array(storage: Storage, lengths: tuple[int, ...]) -> View:
    shape = tuple(Const(length, INT) for length in lengths)
    return View(storage, ZERO, shape, row_major(shape))


def constant_array(content: NDArray[Any], type: Type) -> View:
    items = content.astype(type.dtype).ravel()
    return outside_array(Storage(type, items.size, content=items, read_only=True), content.shape)


def size_of(b: Builder, shape: Index) -> Operand:
    size: Operand = ONE
    most = 1
    for length in shape:
        size, most = b.op(ops.MULTIPLY, size, length, type=INT), most * bound(length)
        if most > ANY_LENGTH and b.has_heap and isinstance(size, Var):
            b.insist(b.test(ops.LESS_EQUAL, size, Const(most := ANY_LENGTH, INT)), OUT_OF_MEMORY)
    return size if len(shape) == 1 and size.type == INT else b.bounded(size, most)


def offset_of(b: Builder, view: View, index: Index) -> Operand:
    offset = view.offset
    for position, stride in zip(index, view.strides, strict=False):
        offset = b.op(ops.ADD, offset, times(b, stride, position), type=INT)
    return offset


def load(b: Builder, storage: Storage, offset: Operand) -> Operand:
    if storage.content is not None and isinstance(offset, Const):
        inside = 0 <= offset.value < storage.capacity
        return constant(storage.content[offset.integer] if inside else 0, storage.type)
    target, params = Var(storage.type), params_of(offset)
    if not storage.is_local and params is not None:
        target.params = params | ({storage.parameter} if storage.parameter else set())
    b.block.append(Load((offset,), target, storage))
    return target


def item(b: Builder, array: Array, index: Index) -> Operand:
    if isinstance(array, Lazy):
        return array.item(index)
    return cast(b, load(b, array.storage, offset_of(b, array, index)), array.type)


def unravelled(b: Builder, position: Operand, shape: Index) -> Index:
    index = []
    for length in shape[:0:-1]:
        index.append(b.op(ops.REMAINDER, position, length, type=INT))
        position = b.op(ops.FLOOR_DIVIDE, position, length, type=INT)
    return (position, *index[::-1]) if shape else ()


def each_index(
    b: Builder, shape: Index, body: Callable[[Index], object], index: Index = ()
) -> None:
    """In order. The body changes no variable of the model's."""
    if len(index) == len(shape):
        body(index)
        return
    length = shape[len(index)]
    innermost = len(index) + 1 == len(shape)
    if innermost and isinstance(length, Const) and length.value <= _MOST_UNROLLED:
        for position in range(length.integer):
            body((*index, Const(position, INT)))
        return
    counter, done, loop = Var(INT), Label(()), Loop((), [], length)
    with b.setting(block=loop.body):
        b.block.append(If((b.test(ops.LESS, counter, length),), [], [Jump((), done, [])]))
        each_index(b, shape, body, (*index, counter))
        b.block.append(Assign((b.op(ops.ADD, counter, ONE),), counter, ops.COPY))
    b.block += [Assign((ZERO,), counter, ops.COPY), loop, done]


def put(b: Builder, view: View, index: Index, value: Operand) -> None:
    value = fitting(converted(b, value, view.storage.type))
    b.block.append(Store((offset_of(b, view, index), value), view.storage))


def fill(b: Builder, view: View, value: Callable[[Index], Operand], draws: bool = False) -> None:
    def write(index: Index) -> None:
        put(b, view, index, value(index))

    if not view.storage.shared or b.in_element or draws:
        return each_index(b, view.shape, write)
    loop = Parallel((size_of(b, view.shape),), Var(INT), [], draws=False)
    with b.setting(block=loop.body, in_element=True):
        write(unravelled(b, loop.index, view.shape))
    b.block.append(loop)
    return None


def copy_into(b: Builder, to: View, source: Array) -> None:
    """As much as the source has."""
    for room, length in zip(to.shape, source.shape, strict=True):
        if bound(length) > bound(room):
            b.insist(b.test(ops.LESS_EQUAL, length, Const(bound(room), INT)), TOO_LONG, length)
    fill(b, View(to.storage, to.offset, source.shape, to.strides), partial(item, b, source))


def copied(b: Builder, array: Array) -> View:
    copy_into(b, made := allocate(b, array.type, array.shape), array)
    if not is_in_order(b, array):
        b.unordered.add(made.storage)
    return made


def is_in_order(b: Builder, array: Array) -> bool:
    """NumPy lays a new array out like those that it is made from. Here each lies by rows."""
    if len(array.shape) < 2:
        return True
    if isinstance(array, Lazy):
        return array.in_order
    if any(isinstance(stride, Var) for stride in array.strides):
        return array.storage not in b.unordered and array.strides[1:] == (1,)
    pairs = zip(array.shape, map(as_operand, array.strides), strict=False)
    steps = [abs(bound(stride)) for length, stride in pairs if bound(stride) and bound(length) > 1]
    return array.storage not in b.unordered and steps == sorted(steps, reverse=True)


def is_contiguous(b: Builder, view: View) -> bool:
    """Whether NumPy's array is known to lie by rows, without gaps."""
    dense = (view.shape[1], 1) if view.strides[:1] == view.shape[1:] else row_major(view.shape)
    steps = zip(view.shape, view.strides, dense, strict=True)
    return view.storage not in b.unordered and all(x == y or bound(n) == 1 for n, x, y in steps)


def ordered_like(b: Builder, result: Value, arguments: list[Value]) -> Value:
    """Notes that a function's result may have taken its layout from its arguments."""
    given = [x for x in parts(*arguments) if isinstance(x, Array)]
    if all(is_in_order(b, each) for each in given):
        return result
    new = (x for x in parts(result) if isinstance(x, View) and len(x.shape) > 1)
    b.unordered |= {view.storage for view in new} - storages_in(arguments)
    return replace(result, in_order=False) if isinstance(result, Lazy) else result


def perhaps_copied(b: Builder, view: View, items: Array) -> View:
    """Where NumPy may or may not copy, so that neither may change while both are in use."""
    copy_into(b, made := allocate(b, items.type, items.shape), items)
    if view.storage.is_local:
        pair_up(made.storage, view.storage)
    return made


def stored(b: Builder, value: Lazy | V) -> View | V:
    """With its items in memory, if it is an array."""
    if not isinstance(value, Lazy):
        return value
    made = copied(b, value)
    if value.same_as and not b.in_library:
        pair_up(made.storage, value.same_as)
    return made


def pair_up(first: Storage, second: Storage) -> None:
    """Two copies of what is one object in Python."""
    first.twins.add(second)
    second.twins.add(first)


def note_change(b: Builder, storage: Storage) -> None:
    """For a write that the model itself asks for, once the value has been read."""
    if storage.read_only:
        b.move_to_heap(storage.sites)  # those of which it is a temporary copy
        raise Refusal(
            "a parameter, a constant or a temporary copy cannot be changed.",
            "Change a copy, as in `own = x.copy()`.",
        )
    if storage.twins and (others := storage.twins & storages_in(b.variables.values())):
        b.share_on_heap(storage.sites.union(*(each.sites for each in others)))
        raise Refusal("this array may also be in use under another name.")
    if storage in b.parted:
        b.corrections.add(b.parted[storage])
    storage.version += 1


def reads(array: Array) -> tuple[View, ...]:
    return array.reads if isinstance(array, Lazy) else (array,)


def lazy(
    b: Builder, type: Type, shape: Index, of: list[Array], at: Callable[[Index], Operand]
) -> Lazy:
    """at(index) runs later, as if it ran here."""
    views = tuple(view for array in of for view in reads(array))
    versions = [view.storage.version for view in views]
    here = {"place": b.place, "quiet": b.quiet, "options": b.options}

    def later(index: Index) -> Operand:
        if versions != [view.storage.version for view in views]:
            raise Refusal(
                "a call here changes an array that the same expression has read.",
                "Give the call a statement of its own.",
            )
        with b.setting(**here):
            return cast(b, at(index), type.numpy)

    return Lazy(type.numpy, shape, later, views, all(is_in_order(b, each) for each in of))
