"""Which of Python's objects can stand for an array without a change of meaning."""

from typing import Any

import numpy as np

from settled.errors import SettledError

_PLAIN = (np.ndarray, np.memmap, np.ma.MaskedArray)


def refuse_masked(given: Any, place: str) -> None:
    if np.ma.is_masked(given):
        raise SettledError(
            f"{place} has masked items, and a model cannot leave those out. Give `.compressed()`, "
            "which holds only the others."
        )


def refuse_unlike_array(given: Any, place: str, for_python: bool = True) -> None:
    """A Python model gets a plain array, whose indexing and methods are NumPy's own."""
    kind = type(given)
    if isinstance(given, np.ndarray | np.generic) and given.dtype.kind in "mM":
        raise SettledError(
            f"{place} holds dates or durations, and a model takes numbers. Divide a duration by "
            'its unit, as in `x / np.timedelta64(1, "D")`.'
        )
    if isinstance(given, np.ndarray):
        refuse_masked(given, place)
    if hasattr(given, "toarray"):
        raise SettledError(
            f"{place} is a sparse {kind.__name__}, and a model takes dense arrays. Give "
            "`.toarray()`, and write `@` for a matrix product."
        )
    is_plain = kind in _PLAIN or isinstance(given, np.generic)
    if for_python and hasattr(given, "__array__") and not is_plain:
        raise SettledError(f"{place} is a {kind.__name__}, and {_advice(given)}.")


def _advice(given: Any) -> str:
    plain = "a model takes plain NumPy arrays"
    if isinstance(given, np.matrix):
        return f"{plain}. Give `np.asarray(...)` of it, and write `@` for a matrix product"
    if type(given).__module__.startswith("pandas"):
        return (
            f"{plain}. Give `.to_numpy()`. The model then indexes it by position, so use "
            "`.sort_index().to_numpy()` if its labels are 0, 1, ... in another order, and write "
            "`ddof=1` for pandas' `std` and `var`"
        )
    return f"{plain}. Give `np.asarray(...)` of it, which has its numbers and no labels or units"
