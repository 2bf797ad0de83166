"""The ways in which a returned object has parts: counts, fields, items, or only a summary."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Sized
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

MOST_NUMBERS, LONGEST_RECORD = 1024, 16
SUMMARIES = ("len", "mean", "last")

_ABSENT = {"NoneType", "NAType", "NaTType", "MaskedConstant"}  # by name, to spare pandas' import

Fields = Iterable[tuple[Any, Any]]


def is_absent(value: object) -> bool:
    return type(value).__name__ in _ABSENT


def _is_pandas(value: object, kind: str) -> bool:
    return type(value).__name__ == kind and type(value).__module__.startswith("pandas")


def counts_of(value: Any) -> Fields | None:
    """Of a collection in which an absent key means zero."""
    is_tally = _is_pandas(value, "Series") and value.name in ("count", "proportion")
    is_tally |= isinstance(value, defaultdict) and value.default_factory in (int, float)
    return value.items() if is_tally or isinstance(value, Counter) else None


def attributes_of(value: Any, is_whole: bool) -> Fields | None:
    """Beside other results, an object with more than numbers is a tool, such as a fitted model."""
    if callable(value) or isinstance(value, Iterable):
        return None
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    found = {name: getattr(value, name, None) for name in names if name[0] != "_"}
    is_flat = all(isinstance(each, Real | np.bool_ | str | None) for each in found.values())
    return found.items() if found and (is_whole or is_flat) else None


def _is_labelled(table: Any) -> bool:
    """Whether its rows go by their names. Numbers and times in an index only put them in order."""
    index = table.index
    return bool(index.dtype.kind in "Ob" and len(index) <= MOST_NUMBERS and index.is_unique)


def _items(column: Any) -> Any:
    """pandas stores None as NaN, so that too is an absent item."""
    items, gaps = column.to_numpy(), column.isna().to_numpy()
    return np.ma.array(items, mask=gaps) if gaps.any() else items


def _columns(frame: Any) -> Fields:
    index = frame.index
    if len(frame) == 1 and not (_is_labelled(frame) and any(index.names)):
        columns = [(name, column.iloc[0]) for name, column in frame.items()]
    elif _is_labelled(frame):
        return [(name, dict(zip(index, _items(own), strict=True))) for name, own in frame.items()]
    else:
        columns = [(name, _items(column)) for name, column in frame.items()]
    is_a_column = index.name is not None and index.name not in frame
    return [(index.name, index.to_numpy())] * is_a_column + columns


def fields_of(value: Any) -> Fields | None:
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, tuple) and hasattr(value, "_fields"):  # SciPy's results have extra ones
        names = (*value._fields, *getattr(value, "_extra_fields", ()))
        return [(name, getattr(value, name)) for name in names]
    if dataclasses.is_dataclass(value):
        return [(each.name, getattr(value, each.name, None)) for each in dataclasses.fields(value)]
    if isinstance(value, SimpleNamespace):
        return vars(value).items()
    if _is_pandas(value, "Series"):
        # The keys of a groupby() are labels, even in a sample where they are just 0, 1, 2.
        index = value.index
        has_keys = index.dtype.kind in "iu" and len(index) <= MOST_NUMBERS and index.is_unique
        has_keys = has_keys and (index.name is not None or list(index) != [*range(len(index))])
        if has_keys or _is_labelled(value):
            return list(value.items())
    return _columns(value) if _is_pandas(value, "DataFrame") else None


def as_array(value: Any) -> Any:
    """Flat, and masked where an item is absent. None unless it has only numbers."""
    try:
        items = value if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
    except Exception:  # it is ragged, or its items refuse
        return None
    if items.dtype.kind != "O":
        return items.ravel() if items.dtype.kind in "biufc" else None
    absent = [is_absent(each) for each in items.flat]
    present = [False if gap else each for gap, each in zip(absent, items.flat, strict=True)]
    if not all(hasattr(each, "__float__") and not hasattr(each, "__len__") for each in present):
        return None
    are_bools = all(isinstance(each, bool | np.bool_) for each in present)
    return np.ma.array(present, bool if are_bools else float, mask=absent)


def _by_field(fields: Fields) -> dict[str, Any]:
    own = {key: summary_of(value) for key, value in fields}
    return {how: {key: own[key].get(how) for key in own} for how in SUMMARIES}


def _records_columns(records: Any) -> Fields:
    """Those that the first has."""
    if not (isinstance(records, Sequence) and records and fields_of(records[0])):
        return []
    rows = [dict(fields_of(each) or ()) for each in records]
    return [(key, [row.get(key) for row in rows]) for key in rows[0]]


def summary_of(value: Any) -> dict[str, Any]:
    """Those of SUMMARIES that it has. A table's are by column, and a lone item is a list of one.

    The mean of strings is the share of each.
    """
    if is_absent(value):
        return {}
    if _is_pandas(value, "DataFrame"):
        return _by_field((name, _items(own)) for name, own in value.items()) | {"len": len(value)}
    if isinstance(value, Mapping) and len(value) > MOST_NUMBERS:
        value = list(value.values())
    elif not _is_pandas(value, "Series") and (fields := fields_of(value)):
        return _by_field(fields)
    elif isinstance(value, str) or not (isinstance(value, Sized) and getattr(value, "ndim", 1) > 0):
        value = [value]
    length, columns = {"len": len(value)}, _records_columns(value)
    is_ordered = isinstance(value, Sequence) or hasattr(value, "__array__")
    if is_ordered and len(value) and all(isinstance(each, str) for each in value):
        *_, last = value
        shares = Counter({key: count / len(value) for key, count in Counter(value).items()})
        return length | {"mean": shares, "last": last}
    if columns or (items := as_array(value)) is None or not items.size:
        return _by_field(columns) | length
    items = items.astype(np.result_type(items, float), copy=False)
    if (width := items.size // len(value)) > LONGEST_RECORD:
        return length | {"mean": items.mean()}
    rows = items.reshape(-1, width) if width > 1 else items
    return length | {"mean": rows.mean(axis=0), "last": rows[-1]}
