"""Which of Python's objects can stand for an array without a change of meaning."""

import sys
from typing import Any

import numpy as np

from settled.errors import SettledError

_PLAIN = (np.ndarray, np.memmap, np.ma.MaskedArray)

# With the names of NumPy's integer types, these are the classes that a function can tell apart.
LIST, SERIES, LABELLED_SERIES, USUAL = "list", "Series", "labelled Series", "usual"


def _is_series(given: object) -> bool:
    return type(given) is getattr(sys.modules.get("pandas"), "Series", None)


def _rows(given: Any) -> Any:
    if isinstance(given, np.ndarray) and given.dtype == object and given.ndim:
        given = given.tolist()
    rows = given if isinstance(given, list | tuple) else ()
    return (row for row in rows if not isinstance(row, int | float | str))


def refuse_unlike_numbers(given: Any, place: str) -> None:
    """What np.asarray would misread, for a model in either language."""
    if isinstance(given, np.ndarray | np.generic):
        if np.ma.is_masked(given):
            raise SettledError(
                f"{place} has masked items, and a model cannot leave those out. Give "
                "`.compressed()`, which holds only the others."
            )
        if given.dtype.kind in "mM":
            raise SettledError(
                f"{place} holds dates or durations, and a model takes numbers. Divide a duration "
                'by its unit, as in `x / np.timedelta64(1, "D")`.'
            )
    elif hasattr(given, "toarray"):
        raise SettledError(
            f"{place} is a sparse {type(given).__name__}, and a model takes dense arrays. Give "
            "`.toarray()`, and write `@` for a matrix product."
        )
    elif hasattr(given, "__array__"):
        refuse_unlike_numbers(np.asarray(given), place)
    for row in _rows(given):
        refuse_unlike_numbers(row, f"{place}: a row")


def _refuse_own_class(given: Any, place: str) -> None:
    kind = type(given)
    if hasattr(given, "__array__") and not (kind in _PLAIN or isinstance(given, np.generic)):
        raise SettledError(f"{place} is a {kind.__name__}, and a kernel takes plain NumPy arrays.")
    for row in _rows(given):
        _refuse_own_class(row, f"{place}: a row")


def class_of(given: Any, place: str) -> str:
    """Of a Python model's value, which reaches the model as a number or a plain array.

    What the function does with it decides whether that is the same. A class with operators that
    are not known is refused.
    """
    if _is_series(given):
        return SERIES if np.array_equal(given.index, np.arange(len(given))) else LABELLED_SERIES
    _refuse_own_class(given, place)
    if isinstance(given, np.ndarray | np.generic) and given.dtype.kind in "iu":
        return USUAL if given.dtype.name == "int64" else given.dtype.name
    return LIST if isinstance(given, list | tuple) else USUAL
