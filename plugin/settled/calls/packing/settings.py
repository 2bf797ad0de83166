"""What the top of a script sets in libraries, and what a new process would lack."""

import importlib
import sys
import warnings
from typing import Any, NamedTuple, Self

import numpy as np


class Settings(NamedTuple):
    recursion_limit: int
    numpy_errors: dict[str, Any]
    filters: list[tuple[str, str, type[Warning], str]]  # of warnings, the first to apply first
    decimal: dict[str, Any]
    mpmath_bits: int | None

    @classmethod
    def current(cls) -> Self:
        # A library's own category would make every caller import that library.
        filters: list[Any] = [
            (action, getattr(text, "pattern", text or ""), kind, getattr(at, "pattern", at or ""))
            for action, text, kind, at, _ in warnings.filters
            if action == "error" or getattr(kind, "__module__", "") == "builtins"
        ]
        digits = {}
        if decimal := sys.modules.get("decimal"):
            own, usual = decimal.getcontext(), decimal.DefaultContext
            names = (n for n in ("prec", "rounding") if getattr(own, n) != getattr(usual, n))
            digits = {name: getattr(own, name) for name in names}
        mpmath = sys.modules.get("mpmath")
        bits = mpmath.mp.prec if mpmath and mpmath.mp.prec != sys.float_info.mant_dig else None
        return cls(sys.getrecursionlimit(), dict(np.geterr()), filters, digits, bits)

    @property
    def decisive(self) -> list[object]:
        """Those that can change a result."""
        errors = [(text, kind, at) for action, text, kind, at in self.filters if action == "error"]
        raising = [name for name, action in self.numpy_errors.items() if action == "raise"]
        return [errors, raising, self.decimal, self.mpmath_bits]

    def apply(self) -> None:
        sys.setrecursionlimit(max(self.recursion_limit, sys.getrecursionlimit()))
        np.seterr(**self.numpy_errors)
        for action, text, kind, module in reversed(self.filters):
            warnings.filterwarnings(action, text, kind, module)  # type: ignore[arg-type]
        for name, value in self.decimal.items():
            setattr(importlib.import_module("decimal").getcontext(), name, value)
        if self.mpmath_bits:
            importlib.import_module("mpmath").mp.prec = self.mpmath_bits
