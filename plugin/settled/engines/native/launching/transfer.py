"""Converts totals between the host's values and the kernel's memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.abi import totals_dtype
from settled.stats.state import COMPONENT, Totals

_SIGN = np.uint64(1 << 63)
_COPIED = ("shift", "nonzero", "power")
# The kernel keeps each extremum as a maximum, in bits that are ordered as the values are.
_EXTREMA = (("lowest", "negated_lowest", -1.0), ("highest", "highest", 1.0))


def totals_from(memory: NDArray[Any], components: int, pairs: int) -> list[Totals]:
    """Of several chunks."""
    raw = memory["components"][:, :components]
    result = np.empty(raw.shape, COMPONENT)
    for name in _COPIED:
        result[name] = raw[name]
    for name, field, sign in _EXTREMA:
        rank = raw[field]["rank"]
        result[name] = 0.0 + sign * np.where(rank & _SIGN, rank ^ _SIGN, ~rank).view(np.float64)
        result[f"{name}_at"] = raw[field]["sample"]
    return list(map(Totals, result, memory["products"][:, :pairs].copy()))


def memory_of(totals: Totals) -> NDArray[Any]:
    given, pairs = totals.components, len(totals.products)
    memory = np.zeros(1, totals_dtype(len(given), pairs))
    raw = memory["components"][0, : len(given)]
    for name in _COPIED:
        raw[name] = given[name]
    for name, field, sign in _EXTREMA:
        bits = (0.0 + sign * given[name]).view(np.uint64)
        rank = np.where(bits & _SIGN, ~bits, bits | _SIGN)
        raw[field]["rank"] = np.where(np.isnan(given[name]), 0, rank)
        raw[field]["sample"] = given[f"{name}_at"]
    memory["products"][0, :pairs] = totals.products
    return memory
