"""NumPy's ways to make an array of other values, to change its type, and to make a list of it."""

from dataclasses import replace
from functools import partial

from ..form import Operand, Region
from ..meaning import arrays, indexing, memory, values
from ..meaning.arithmetic import converted, integer, present
from ..meaning.arrays import as_array, assignable, elementwise, is_array_like
from ..meaning.builder import ONE, TRUE, ZERO, Builder
from ..meaning.iteration import counted, gathered
from ..meaning.values import Counted, Lazy, Listed, Maybe, Numeric, Value, View, is_number
from ..scalars import BOOL, DTYPES, INT
from .arguments import flag, shape_given, type_named
from .registry import enter, handles
from .shapes import contiguous


@handles("astype", "ndarray")
def astype(b: Builder, a: Value, dtype: Value, *, copy: Value = TRUE) -> Numeric:
    type = type_named(b, dtype, b.real.numpy)
    if not flag(b, copy, "copy"):
        a = _plain(b, a)
        if isinstance(a, View) and a.type.dtype == type.dtype:
            return a
    return elementwise(b, lambda b, x: assignable(b, x, type), a)


def _in_type(dtype: str, b: Builder, x: Value, /) -> Value:
    result = astype(b, x, dtype)
    if isinstance(x, View) and x.storage.is_local and isinstance(result, Lazy):
        return replace(result, same_as=x.storage) if x.type.dtype == result.type.dtype else result
    return result


for _name in DTYPES:
    enter(_name, partial(_in_type, _name))


@handles("asarray")
def asarray(b: Builder, a: Value, dtype: Value = None) -> Operand | View:
    a = _plain(b, a)
    type = None if dtype is None else type_named(b, dtype, b.real.numpy)
    array = arrays.number_or_array(b, as_array(b, a, type))
    if type and array.type.dtype != type.dtype:
        return memory.stored(b, astype(b, array, type))
    if isinstance(array, View) and array is not a:
        return memory.copied(b, array)  # of a list
    return memory.stored(b, array)


def _plain(b: Builder, given: Value) -> Value:
    """An array that may be None, or that stands for a list, as the array that it is."""
    if isinstance(given, Maybe) and isinstance(given.value, View):
        b.corrections.add("np.asarray")
    given = present(b, given)
    return as_array(b, given) if isinstance(given, View) else given


@handles("ascontiguousarray")
def _ascontiguousarray(b: Builder, a: Value, dtype: Value = None) -> Value:
    if is_number(array := asarray(b, a, dtype)):
        b.corrections.add("np.ascontiguousarray")
        return asarray(b, (array,))
    if (result := contiguous(b, array)) is not array:
        b.parted.update(dict.fromkeys((array.storage, result.storage), "np.ascontiguousarray"))
    return result


@handles("array")
def _array(b: Builder, object: Value, dtype: Value = None, *, copy: Value = TRUE) -> Value:
    if isinstance(object := present(b, object), View):
        object = as_array(b, object)
    elif isinstance(object, Lazy):
        object = replace(object, same_as=None)
    array = asarray(b, object, dtype)
    must_copy = flag(b, copy, "copy") and array is object
    return memory.copied(b, array) if must_copy and isinstance(array, View) else array


enter("copy", lambda b, a: _array(b, a))


@handles("copy", "ndarray")
def _copy(b: Builder, a: Value, /) -> Value:
    """Unlike np.copy's, this one lies by rows."""
    if isinstance(made := _array(b, a), View) and not isinstance(made.storage, Region):
        b.unordered.discard(made.storage)
    return values.as_listed(made) if isinstance(a, Listed) and isinstance(made, View) else made


@handles("atleast_1d")
def _atleast_1d(b: Builder, a: Value, /) -> Value:
    if isinstance(a := _plain(b, a), View | Lazy) and not a.shape:
        b.corrections.add("np.atleast_1d")
        a = arrays.reshaped(b, a, (ONE,))
    return asarray(b, a if is_array_like(a) else (a,))


@handles("atleast_2d")
def _atleast_2d(b: Builder, a: Value, /) -> Value:
    rank = len((array := as_array(b, _atleast_1d(b, a))).shape)
    return array if rank > 1 else indexing.read(b, array, (None,) * (2 - rank))


@handles("fromiter")
def _fromiter(b: Builder, iter: Value, dtype: Value, count: Value = None) -> Value:
    array = arrays.in_memory(b, asarray(b, gathered(b, iter), dtype))
    if count is None or ((fixed := b.known(integer(b, count))) and fixed.value < 0):
        return array
    # NumPy stops early, and so would not make the later items' draws.
    arrays.require_shape(b, shape := shape_given(b, count), array.shape)
    return View(array.storage, array.offset, shape, array.strides)


@handles("tolist", "ndarray")
def _tolist(b: Builder, a: Numeric, /) -> Value:
    if is_number(a):
        return _item(b, a)
    if not a.shape:
        return _item(b, a)
    if a.shape[1:]:
        rows = counted(b, a)

        def row(at: Operand) -> Value:
            with b.setting(site=(*b.site, "a row")):
                return _tolist(b, values.numeric(rows.item(at)))

        return gathered(b, replace(rows, item=row))
    return gathered(b, Counted(lambda: a.shape[0], lambda i: _item(b, memory.item(b, a, (i,)))))


@handles("item", "ndarray")
def _item(b: Builder, a: Value, /) -> Operand:
    array = arrays.flattened(b, as_array(b, a))
    arrays.require_shape(b, (ONE,), array.shape)
    x = memory.item(b, array, (ZERO,))
    return converted(b, x, BOOL if x.type.is_bool else INT if x.type.is_integer else b.real)
