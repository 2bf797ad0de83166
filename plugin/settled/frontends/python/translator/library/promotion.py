"""Calls written functions, whose annotations say which arguments are widened first.

NumPy, SciPy and CPython convert these before they compute. A formula that got them as they are
would wrap a narrow integer, as in `np.uint8(2) - 3`.
"""

from functools import partial
from inspect import Parameter, signature

from ..meaning import arrays
from ..meaning.arithmetic import cast, converted
from ..meaning.builder import Builder
from ..meaning.values import Value, is_number
from ..scalars import INT, Type
from .registry import Written, enter, handles
from .toolkit import mapped, tried
from .written import Double, Entry, Real, Whole


def narrow_type(b: Builder, value: Value) -> Type | None:
    """Of a NumPy number or an array, unless it is that of the model's `int` or `float`."""
    if not (is_number(value) or arrays.is_array_like(value)):
        return None
    type = tried(b, lambda: arrays.as_array(b, value).type)
    plain = type.dtype in (INT.dtype, b.real.dtype, "float64")
    return None if plain or (is_number(value) and value.type.python) else type


def widened(b: Builder, value: Value, name: str, annotation: object) -> Value:
    """`name` is the function's, which earlier releases gave the narrow value."""
    if annotation not in (int, Whole, Real, Double) or not (type := narrow_type(b, value)):
        return value
    if type.is_float and annotation != Double:
        return value
    b.corrections.add(f"{name} of {type.dtype}")
    if annotation in (int, Whole):
        return arrays.elementwise(b, lambda b, x: converted(b, x, INT), value)
    return arrays.elementwise(b, lambda b, x: cast(b, x, b.real.numpy), value)


@handles("as_arrays", "toolkit")
def as_arrays(b: Builder, name: str, *given: Value) -> tuple[Value, ...]:
    """As after np.asarray: a Python number no longer takes the type of a narrow one."""
    narrow = [type.dtype for each in given if (type := narrow_type(b, each)) and not type.is_bool]
    plain = [is_number(each) and each.type.python for each in given]
    if not (narrow and any(plain)):
        return given
    b.corrections.add(f"{name} of {narrow[0]}")
    return tuple(cast(b, x, x.type.numpy) if is_number(x) else x for x in given)


enter("real", partial(widened, annotation=Real), "toolkit")
enter("whole", partial(widened, annotation=Whole), "toolkit")


class Widening:
    """A handler with the parameters of a written function."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._own = entry, signature(entry.function)
        builder = Parameter("builder", Parameter.POSITIONAL_ONLY)
        self.__signature__ = self._own.replace(parameters=[builder, *self._own.parameters.values()])

    def __call__(self, b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
        name, written = self._entry.names.split()[0], Written(self._entry.function)
        bound = self._own.bind(*arguments, **keywords)
        for key, value in bound.arguments.items():
            parameter = self._own.parameters[key]
            widen = partial(widened, b, name=name, annotation=parameter.annotation)
            several = parameter.kind is Parameter.VAR_POSITIONAL
            bound.arguments[key] = tuple(map(widen, value)) if several else widen(value)
        if self._entry.is_elementwise:
            return mapped(b, written, *bound.args)
        return b.call(written, *bound.args, **bound.kwargs)
