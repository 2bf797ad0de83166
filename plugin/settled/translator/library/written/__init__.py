"""Library functions in the subset of Python that a model can use. They are translated, not called."""

from typing import Any, TypeAlias

Array: TypeAlias = Any
Number: TypeAlias = Any
Rng: TypeAlias = Any
