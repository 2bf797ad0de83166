"""Library functions in the subset of Python that a model can use. They are translated, not called.

Here an array expression is worked out anew wherever it is used; `stored` gives it memory.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import numpy

from ...reading.libraries import StandIn

Array: TypeAlias = Any
Function: TypeAlias = Any
Number: TypeAlias = Any
Result: TypeAlias = Any  # a NamedTuple that is `extended`
Rng: TypeAlias = Any

# A function's entry widens the arguments that are annotated so, or as `int`. See promotion.py.
Whole: TypeAlias = Annotated[Any, "narrow integers and bools become `int`, in an array too"]
Real: TypeAlias = Annotated[Any, "narrow integers and bools become floats"]
Double: TypeAlias = Annotated[Any, "so do float32s"]

np: Any = numpy  # the translator checks these calls, by other rules than NumPy's stubs

F = TypeVar("F", bound=Callable[..., object])


class Entry(NamedTuple):
    names: str
    home: str
    function: Callable[..., object]
    is_elementwise: bool = False  # a function of numbers, which is to take arrays too


DECLARED: list[Entry] = []


def written(names: str, home: str = "numpy", is_elementwise: bool = False) -> Callable[[F], F]:
    def declare(function: F) -> F:
        DECLARED.append(Entry(names, home, function, is_elementwise))
        return function

    return declare


elementwise = partial(written, is_elementwise=True)

along: Function = StandIn("toolkit.along")
as_arrays: Function = StandIn("toolkit.as_arrays")
bucket: Function = StandIn("toolkit.bucket")
buffer: Function = StandIn("toolkit.buffer")
changing: Function = StandIn("toolkit.changing")
in_any_order: Function = StandIn("toolkit.in_any_order")
is_set: Function = StandIn("toolkit.is_set")
same_key: Function = StandIn("toolkit.same_key")
cancels: Function = StandIn("toolkit.cancels")
catchable: Function = StandIn("toolkit.catchable")  # around an exception that CPython raises too
corrected: Function = StandIn("toolkit.corrected")
datum: Function = StandIn("toolkit.datum")
extended: Function = StandIn("toolkit.extended")
fixed: Function = StandIn("toolkit.fixed")
flat: Function = StandIn("toolkit.flat")
is_fixed: Function = StandIn("toolkit.is_fixed")
kind: Function = StandIn("toolkit.kind")
label_code: Function = StandIn("toolkit.label_code")
labelled: Function = StandIn("toolkit.labelled")
log_beta: Function = StandIn("toolkit.log_beta")
log_beta_density: Function = StandIn("toolkit.log_beta_density")
log_poisson_mass: Function = StandIn("toolkit.log_poisson_mass")
matches: Function = StandIn("toolkit.matches")
mapped: Function = StandIn("toolkit.mapped")
open_gap: Function = StandIn("toolkit.open_gap")
precedes: Function = StandIn("toolkit.precedes")
real: Function = StandIn("toolkit.real")
require: Function = StandIn("toolkit.require")
step: Function = StandIn("toolkit.step")
mixed_hash: Function = StandIn("toolkit.mixed_hash")
stored: Function = StandIn("toolkit.stored")
typed_as: Function = StandIn("toolkit.typed_as")
unchecked: Function = StandIn("toolkit.unchecked")
undefined: Function = StandIn("toolkit.undefined")
whole: Function = StandIn("toolkit.whole")

special: Any = StandIn("scipy.special")  # SciPy itself need not be installed
