"""What written functions can do, and a model cannot. written/__init__.py names each of them."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import signature

from settled.translator.form import Const, Operand, Var
from settled.translator.library.arguments import fixed
from settled.translator.library.registry import F, WithParameters, Written, enter, handles
from settled.translator.places import Refusal
from settled.translator.typing import arrays, memory
from settled.translator.typing.arithmetic import cast, compare, number, present
from settled.translator.typing.builder import Builder
from settled.translator.typing.iteration import truth_of
from settled.translator.typing.values import Value

tool = partial(handles, home="toolkit")

enter("fixed", fixed, "toolkit")
enter("stored", memory.stored, "toolkit")
enter("flat", lambda b, a: arrays.flattened(b, arrays.as_array(b, a)), "toolkit")
enter("kind", lambda b, a: arrays.as_array(b, a).type.kind, "toolkit")
enter("is_fixed", lambda b, x: b.number(bool(b.known(number(b, x)))), "toolkit")


@tool("require")
def _require(b: Builder, condition: Value, text: str) -> None:
    """Refuses the model if the condition is known to be false. Otherwise each sample checks it."""
    if isinstance(holds := truth_of(b, condition), Const) and not holds.value:
        raise Refusal(text)
    b.insist(holds, f"ValueError: {text.removesuffix('.')}")


@tool("precedes")
def _precedes(b: Builder, x: Value, y: Value) -> Operand:
    """x < y, of numbers or of tuples."""
    x, y = present(b, x), present(b, y)
    if not (isinstance(x, tuple) and isinstance(y, tuple)):
        return compare(b, "less", number(b, x), number(b, y))
    found: Operand = b.number(len(x) < len(y))
    for first, second in reversed(list(zip(x, y, strict=False))):
        tied = b.test("logical_not", _precedes(b, second, first))
        found = b.either(_precedes(b, first, second), b.both(tied, found))
    return found


def tried(b: Builder, walk: Callable[[], Value]) -> Value:
    """Only for the type of the result: its statements are dropped."""
    with b.setting(block=[], variables=dict(b.variables)):
        return walk()


@tool("mapped")
def mapped(b: Builder, function: Value, *given: Value) -> Value:
    """Applies a function of numbers, which may branch and loop, as NumPy applies its own."""
    values = [arrays.number_or_array(b, each) for each in given]
    if not (shapes := [x.shape for x in values if not isinstance(x, Const | Var)]):
        result = number(b, b.call(function, *values))
        return cast(b, result, result.type.numpy)
    shape = reduce(partial(arrays.common_shape, b), shapes)
    stand_ins = [x if isinstance(x, Const | Var) else Var(x.type) for x in values]
    made = memory.allocate(b, tried(b, lambda: b.call(function, *stand_ins)).type.numpy, shape)
    readers = [arrays.reader(b, x, shape) for x in values]
    memory.fill(b, made, lambda index: b.call(function, *(read(index) for read in readers)))
    return made


def elementwise(names: str, home: str = "numpy") -> Callable[[F], F]:
    """Enters a written function of numbers, so that it takes arrays too."""

    def register(function: F) -> F:
        def body(b: Builder, *given: Value) -> Value:
            return mapped(b, Written(function), *given)

        enter(names, WithParameters(body, *signature(function).parameters), home)
        return function

    return register
