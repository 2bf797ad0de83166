"""What written functions can do, and a model cannot. written/__init__.py names each of them."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TypeVar

from ..form import Const, Datum, Operand, Var
from ..meaning import arrays, heap_lists, memory, records
from ..meaning.arithmetic import as_float, cast, compare, number
from ..meaning.builder import Builder
from ..meaning.comparisons import precedes
from ..meaning.iteration import truth_of
from ..meaning.values import HeapList, Index, Numeric, Value, View, is_number
from ..places import Refusal
from ..primitives import ops
from ..primitives.operation import Operation
from ..scalars import DOUBLE, promoted
from .arguments import fixed
from .registry import enter, handles

_CANCELS_BEYOND = {"float64": 100_000, "float32": 100}  # where 1e-9 and 1e-4 are lost

T = TypeVar("T")

tool = partial(handles, home="toolkit")

enter("fixed", fixed, "toolkit")
enter("precedes", precedes, "toolkit")
enter("stored", memory.stored, "toolkit")
enter("flat", lambda b, a: arrays.flattened(b, arrays.as_array(b, a)), "toolkit")
enter("kind", lambda b, a: arrays.as_array(b, a).type.kind, "toolkit")
enter("is_fixed", lambda b, x: b.number(bool(b.known(number(b, x)))), "toolkit")


@tool("limit_of")
def _limit_of(b: Builder, items: Value) -> Value:
    """A deque's `maxlen`."""
    return records.field_of(b, items, heap_lists.LIMIT) if isinstance(items, HeapList) else None


@tool("require")
def _require(b: Builder, condition: Value, text: str) -> None:
    """Refuses the model if the condition is known to be false. Otherwise each sample checks it."""
    if isinstance(holds := truth_of(b, condition), Const) and not holds.value:
        raise Refusal(text)
    b.insist(holds, f"ValueError: {text.removesuffix('.')}")


@tool("undefined")
def _undefined(b: Builder, condition: Value, text: str) -> None:
    """Fails the sample where NumPy or SciPy gives a NaN, unless np.errstate asks for that."""
    b.check_float(b.test(ops.LOGICAL_NOT, truth_of(b, condition)), f"ValueError: {text}")


@tool("corrected")
def corrected(b: Builder, name: str, condition: Value) -> Operand:
    """Gives the condition, under which earlier releases got this wrong. See Builder."""
    if not isinstance(holds := truth_of(b, condition), Const) or holds.value:
        b.corrections.add(name)
    return holds


@tool("typed_as")
def _typed_as(b: Builder, model: Value, x: Operand) -> Operand:
    """NumPy's numbers raise nothing that a `try` could catch. Without one, x keeps its bits."""
    return cast(b, x, x.type.numpy) if b.lessons.catches and not number(b, model).type.python else x


@tool("datum")
def _datum(b: Builder, x: Operand) -> Operand:
    """Gives x, an item of data that are tested for being constant."""
    if x.type.is_float:
        b.block.append(Datum((x,)))
    return x


@tool("cancels")
def _cancels(b: Builder, name: str, size: Operand) -> Operand:
    """Whether terms like lgamma(size) are so large that their sum loses too many digits."""
    limit = _CANCELS_BEYOND[as_float(b, size).type.dtype]
    return corrected(b, name, compare(b, ops.LESS, b.number(limit), size))


def _in_double(operation: Operation, b: Builder, *given: Operand) -> Operand:
    type = reduce(partial(promoted, real=b.real), (x.type for x in given), b.real)
    return cast(b, b.op(operation, *(cast(b, x, DOUBLE) for x in given)), type.numpy)


for _each in (ops.LOG_BETA, ops.LOG_BETA_DENSITY, ops.LOG_POISSON_MASS):
    enter(_each.name, partial(_in_double, _each), "toolkit")


def tried(b: Builder, walk: Callable[[], T]) -> T:
    """Only for the type of the result: its statements are dropped."""
    with b.setting(block=[], variables=dict(b.variables)):
        return walk()


def tabulated(
    b: Builder, one: Callable[..., Operand], of: list[Numeric], shape: Index, draws: bool = False
) -> View:
    """A new array of one(*numbers), for the items of these as if they had its shape."""
    stand_ins = [x if is_number(x) else Var(x.type) for x in of]
    made = memory.allocate(b, tried(b, lambda: one(*stand_ins)).type.numpy, shape)
    readers = [arrays.reader(b, x, shape) for x in of]
    memory.fill(b, made, lambda index: one(*(read(index) for read in readers)), draws)
    return made


@tool("mapped")
def mapped(b: Builder, function: Value, *given: Value) -> Operand | View:
    """Applies a function of numbers, which may branch and loop, as NumPy applies its own."""
    values = [arrays.number_or_array(b, each) for each in given]
    if not (shapes := [x.shape for x in values if not is_number(x)]):
        result = number(b, b.call(function, *values))
        return cast(b, result, result.type.numpy)
    shape = reduce(partial(arrays.common_shape, b), shapes)
    return tabulated(b, lambda *numbers: number(b, b.call(function, *numbers)), values, shape)
