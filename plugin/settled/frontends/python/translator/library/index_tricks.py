"""`np.r_[...]` and `np.c_[...]`."""

from functools import partial, reduce

from ..meaning import arrays
from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.values import Items, Library, Listed, Value, is_number
from ..places import Refusal
from ..scalars import promoted
from .registry import enter


def _part(b: Builder, given: Value) -> Value:
    if not isinstance(given, slice):
        return arrays.number_or_array(b, given)
    start = ZERO if given.start is None else given.start
    if given.stop is None:
        raise Refusal("this slice needs its end.")
    return b.call(
        Library("numpy.arange"), start, given.stop, ONE if given.step is None else given.step
    )


def _joined(as_columns: bool, b: Builder, key: Value) -> Value:
    if isinstance(key, Listed):
        raise Refusal("a list is one part here and a tuple is several, and this may be either.")
    several = key if isinstance(key, tuple) and not isinstance(key, Items) else (key,)
    parts = [_part(b, each) for each in several]
    # Python's numbers take the type of the other parts.
    types = (x.type if is_number(x) else arrays.as_array(b, x).type for x in parts)
    type = reduce(partial(promoted, real=b.real), types).numpy
    lines = tuple(
        b.call(Library("numpy.atleast_1d"), b.call(Library("numpy.asarray"), x, type))
        for x in parts
    )
    if as_columns and any(len(arrays.as_array(b, x).shape) > 2 for x in lines):
        raise Refusal("np.c_ takes numbers, vectors and matrices here.")
    return b.call(Library("numpy.column_stack" if as_columns else "numpy.concatenate"), lines)


enter("numpy.r_", partial(_joined, False), "toolkit")
enter("numpy.c_", partial(_joined, True), "toolkit")
