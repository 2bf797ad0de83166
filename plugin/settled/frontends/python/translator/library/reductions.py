"""Applies the written functions of one axis to arrays of any rank."""

from collections.abc import Callable
from functools import partial

from ..form import Const, Operand, constant
from ..meaning import arrays, memory
from ..meaning.arithmetic import cast, number
from ..meaning.arrays import as_array, flattened, reshaped, transposed
from ..meaning.builder import FALSE, MINUS_ONE, ONE, ZERO, Builder
from ..meaning.values import Array, Index, Lazy, Library, Numeric, Value, View, is_number, numeric
from ..places import Refusal
from ..scalars import INT, sized
from .arguments import axes_given, flag, type_named
from .converting import astype
from .registry import Handler, WithParameters, Written, enter, handles
from .toolkit import tried
from .written import Function, lines, sorting


def _lane(b: Builder, array: Array, axis: int, others: Index) -> Array:
    if isinstance(array, View):
        offset = memory.offset_of(b, array, (*others[:axis], ZERO, *others[axis:]))
        return View(array.storage, offset, (array.shape[axis],), (array.strides[axis],))

    def at(index: Index) -> Operand:
        return array.item((*others[:axis], *index, *others[axis:]))

    return Lazy(array.type, (array.shape[axis],), at, array.reads)


def _each_lane(b: Builder, function: Callable[[Array], Value], array: Array, axis: int) -> Value:
    others = array.shape[:axis] + array.shape[axis + 1 :]
    if not others:
        return cast(b, x, x.type.numpy) if is_number(x := function(array)) else x
    model = numeric(tried(b, lambda: function(_lane(b, array, axis, (ZERO,) * len(others)))))
    if is_number(model):
        made = memory.allocate(b, model.type.numpy, others)
        memory.fill(b, made, lambda index: number(b, function(_lane(b, array, axis, index))))
        return made
    length = model.shape[0] if isinstance(model.shape[0], Const) else array.shape[axis]
    made = memory.allocate(b, model.type, (*others[:axis], length, *others[axis:]))

    def write(index: Index) -> None:
        line = as_array(b, function(_lane(b, array, axis, index)))
        arrays.require_shape(b, (length,), line.shape)
        memory.copy_into(b, memory.stored(b, _lane(b, made, axis, index)), line)

    memory.each_index(b, others, write)
    return made


@handles("along", "toolkit")
def _along(
    b: Builder, function: Value, a: Value, axis: Value, keepdims: Value = FALSE, *more: Value
) -> Value:
    """function(line, *more) gives a number, or a new 1-D array, for each line along the axes."""
    array = whole = as_array(b, a)
    axes = axes_given(b, axis, rank := len(whole.shape))
    kept = [i for i in range(rank) if i not in axes]
    if not kept:
        array, at = flattened(b, whole), 0
    elif len(axes) == 1:
        at = axes[0]
    else:
        size, at = memory.size_of(b, tuple(whole.shape[i] for i in axes)), len(kept)
        shape = (*(whole.shape[i] for i in kept), size)
        array = reshaped(b, transposed(b, whole, kept + axes), shape)
    result = _each_lane(b, lambda line: b.call(function, line, *more), array, at)
    if not flag(b, keepdims, "keepdims"):
        return result
    ones = tuple(length if i in kept else ONE for i, length in enumerate(whole.shape))
    return reshaped(b, as_array(b, result), ones)


def _numpy(name: str) -> Library:
    return Library(f"numpy.{name}")


def _folding(function: Function, ufunc: str, start: int) -> Handler:
    def handler(
        b: Builder, a: Value, axis: Value = None, dtype: Value = None, *, keepdims: Value = FALSE
    ) -> Value:
        own = (array := as_array(b, a if dtype is None else astype(b, a, dtype))).type
        # NumPy sums small integers in 64 bits.
        wide = sized("uint64" if own.kind == "u" else "int64") if own.wraps else INT.numpy
        first = constant(start, type_named(b, dtype, own if own.is_float else wide))
        return _along(b, Written(function), array, axis, keepdims, _numpy(ufunc), first)

    return handler


def _enter_plain(names: str, function: Function, *more: str) -> None:
    """function(line, *more), where `more` are functions of NumPy."""

    @handles(names)
    def handler(b: Builder, a: Value, axis: Value = None, *, keepdims: Value = FALSE) -> Value:
        return _along(b, Written(function), a, axis, keepdims, *map(_numpy, more))


def _enter_spread(name: str, function: Function) -> None:
    @handles(name)
    def handler(
        b: Builder, a: Value, axis: Value = None, *, ddof: Value = ZERO, keepdims: Value = FALSE
    ) -> Value:
        return _along(b, Written(function), a, axis, keepdims, ddof)


def _sorting(
    function: Written, b: Builder, a: Value, axis: Value = MINUS_ONE, kind: Value = None
) -> Value:
    """The sort is stable, which every kind may be."""
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise Refusal("`kind` names no kind of sort.")
    return _along(b, function, a, axis)


def _from_first_axis(name: str, b: Builder, array: Value, axis: Value = ZERO) -> Value:
    return b.call(_numpy(name), array, axis)


def _running(name: str, b: Builder, array: Value, axis: Value = ZERO) -> Value:
    return _along(b, Written(lines.running), array, axis, FALSE, _numpy(name))


for _name, _ufunc, _start in (("sum", "add", 0), ("prod", "multiply", 1)):
    enter(_name, _folding(lines.folded, _ufunc, _start))
    _cumulative = _folding(lines.accumulated, _ufunc, _start)
    enter(f"cum{_name}", WithParameters(_cumulative, "a", axis=None, dtype=None))
_enter_plain("min amin", lines.extreme, "minimum")
_enter_plain("max amax", lines.extreme, "maximum")
_enter_plain("argmin", lines.place_of_extreme, "less")
_enter_plain("argmax", lines.place_of_extreme, "greater")
_enter_plain("any", lines.any_true)
_enter_plain("all", lines.all_true)
_enter_plain("count_nonzero", lines.count_true)
_enter_plain("mean", lines.mean)
_enter_plain("ptp", lines.extent)
_enter_plain("median", sorting.median)
_enter_spread("var", lines.variance)
_enter_spread("std", lines.deviation)
enter("sort", partial(_sorting, Written(sorting.sorted_copy)))
enter("argsort", partial(_sorting, Written(sorting.sorting_order)))
enter("add.reduce", partial(_from_first_axis, "sum"))
enter("multiply.reduce", partial(_from_first_axis, "prod"))
enter("minimum.reduce", partial(_from_first_axis, "min"))
enter("maximum.reduce", partial(_from_first_axis, "max"))
enter("logical_and.reduce", partial(_from_first_axis, "all"))
enter("logical_or.reduce", partial(_from_first_axis, "any"))
enter("add.accumulate", partial(_from_first_axis, "cumsum"))
enter("multiply.accumulate", partial(_from_first_axis, "cumprod"))
enter("minimum.accumulate", partial(_running, "minimum"))
enter("maximum.accumulate", partial(_running, "maximum"))


@handles("sort", "ndarray")
def _sort(b: Builder, a: Numeric, axis: Value = MINUS_ONE, kind: Value = None) -> None:
    view = memory.stored(b, a)
    arrays.assign_all(b, view, _sorting(Written(sorting.sorted_copy), b, a, axis, kind))
