"""Library functions in the subset of Python that a model can use. They are translated, not called.

Here an array expression is worked out anew wherever it is used; `stored` gives it memory.
"""

from typing import Any, TypeAlias

import numpy

from settled.translator.typing.values import Library

Array: TypeAlias = Any
Function: TypeAlias = Any
Number: TypeAlias = Any
Rng: TypeAlias = Any

np: Any = numpy  # the translator checks these calls, by other rules than NumPy's stubs

along: Function = Library("toolkit.along")
fixed: Function = Library("toolkit.fixed")
flat: Function = Library("toolkit.flat")
is_fixed: Function = Library("toolkit.is_fixed")
kind: Function = Library("toolkit.kind")
mapped: Function = Library("toolkit.mapped")
precedes: Function = Library("toolkit.precedes")
require: Function = Library("toolkit.require")
stored: Function = Library("toolkit.stored")

# SciPy itself need not be installed.
betainc: Function = Library("scipy.special.betainc")
gammainc: Function = Library("scipy.special.gammainc")
gammaincc: Function = Library("scipy.special.gammaincc")
gammaln: Function = Library("scipy.special.gammaln")
ndtr: Function = Library("scipy.special.ndtr")
ndtri: Function = Library("scipy.special.ndtri")
stdtr: Function = Library("scipy.special.stdtr")
stdtrit: Function = Library("scipy.special.stdtrit")
