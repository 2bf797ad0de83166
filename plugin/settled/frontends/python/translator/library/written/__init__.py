"""Library functions in the subset of Python that a model can use. They are translated, not called.

Here an array expression is worked out anew wherever it is used; `stored` gives it memory.
"""

from typing import Annotated, Any, TypeAlias

import numpy

from settled.frontends.python.translator.meaning.values import Library

Array: TypeAlias = Any
Function: TypeAlias = Any
Number: TypeAlias = Any
Rng: TypeAlias = Any

# A function's entry widens the arguments that are annotated so, or as `int`. See promotion.py.
Whole: TypeAlias = Annotated[Any, "narrow integers and bools become `int`, in an array too"]
Real: TypeAlias = Annotated[Any, "narrow integers and bools become floats"]
Double: TypeAlias = Annotated[Any, "so do float32s"]

np: Any = numpy  # the translator checks these calls, by other rules than NumPy's stubs

along: Function = Library("toolkit.along")
as_arrays: Function = Library("toolkit.as_arrays")
cancels: Function = Library("toolkit.cancels")
corrected: Function = Library("toolkit.corrected")
datum: Function = Library("toolkit.datum")
fixed: Function = Library("toolkit.fixed")
flat: Function = Library("toolkit.flat")
is_fixed: Function = Library("toolkit.is_fixed")
kind: Function = Library("toolkit.kind")
log_beta: Function = Library("toolkit.log_beta")
log_beta_density: Function = Library("toolkit.log_beta_density")
log_poisson_mass: Function = Library("toolkit.log_poisson_mass")
mapped: Function = Library("toolkit.mapped")
precedes: Function = Library("toolkit.precedes")
real: Function = Library("toolkit.real")
require: Function = Library("toolkit.require")
stored: Function = Library("toolkit.stored")
undefined: Function = Library("toolkit.undefined")
whole: Function = Library("toolkit.whole")

# SciPy itself need not be installed.
betainc: Function = Library("scipy.special.betainc")
betaincc: Function = Library("scipy.special.betaincc")
gammainc: Function = Library("scipy.special.gammainc")
gammaincc: Function = Library("scipy.special.gammaincc")
gammaln: Function = Library("scipy.special.gammaln")
ndtr: Function = Library("scipy.special.ndtr")
ndtri: Function = Library("scipy.special.ndtri")
stdtr: Function = Library("scipy.special.stdtr")
stdtrit: Function = Library("scipy.special.stdtrit")
