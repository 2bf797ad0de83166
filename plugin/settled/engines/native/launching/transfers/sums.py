"""Moments, contrasts and covariances, which lie side by side in the kernel's totals and rungs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.transfers.replicates import restore_sobol_sums, sobol_sums
from settled.engines.native.launching.transfers.transfer import Download, Transfer, Upload
from settled.stats.contrasts import ContrastSums
from settled.stats.covariances import Covariances
from settled.stats.moments import COMPONENT, PowerSums
from settled.stats.state import Array, Arrays, State
from settled.stats.statistic import Statistic

_SIGN = np.uint64(1 << 63)
_COPIED = ("shift", "nonzero", "power")
# The kernel keeps each extremum as a maximum, in bits that are ordered as the values are.
_EXTREMA = (("lowest", "negated_lowest", -1.0), ("highest", "highest", 1.0))


def _decoded(raw: Array) -> Array:
    components = np.empty(raw.shape, COMPONENT)
    for name in _COPIED:
        components[name] = raw[name]
    for name, field, sign in _EXTREMA:
        rank = raw[field]["rank"]
        components[name] = 0.0 + sign * np.where(rank & _SIGN, rank ^ _SIGN, ~rank).view(np.float64)
        components[f"{name}_at"] = raw[field]["sample"]
    return components


def _encode(components: Array, raw: Array) -> None:
    for name in _COPIED:
        raw[name] = components[name]
    for name, field, sign in _EXTREMA:
        bits = (0.0 + sign * components[name]).view(np.uint64)
        rank = np.where(bits & _SIGN, ~bits, bits | _SIGN)
        raw[field]["rank"] = np.where(np.isnan(components[name]), 0, rank)
        raw[field]["sample"] = components[f"{name}_at"]


def _saved(
    device: Download, field: str, part: slice, decode: Callable[[Array], Array]
) -> Iterator[dict[str, Array]]:
    """For each chunk, a part of this field of its totals, its whole tiles and its rungs."""
    totals, whole = decode(device.totals("totals")[field][:, part]), None
    rungs = device.rungs[field][:, :, part].copy()
    for row, chunk in enumerate(device.chunks):
        found = {"totals": totals[row], "rungs": rungs[row, : chunk.progress.rungs]}
        if chunk.ends_in_a_tile:
            if whole is None:
                whole = decode(device.totals("whole_tiles")[field][:, part])
            found["whole_tiles"] = whole[row]
        yield found


def _whole_tiles(statistic: Statistic[Any], state: State) -> Array:
    """A partial tile is drawn again."""
    name = statistic.array("whole_tiles")
    return state[name if name in state else statistic.array("totals")]


class MomentsTransfer(Transfer[PowerSums]):
    def save(self, device: Download) -> Iterator[Arrays]:
        own = slice(len(device.launcher.shape.components))
        return _saved(device, "components", own, _decoded)

    def restore(self, state: State, device: Upload) -> None:
        totals, rungs = _whole_tiles(self.statistic, state), state[self.statistic.array("rungs")]
        _encode(totals, device.totals["components"][0, : len(totals)])
        device.rungs["components"][: len(rungs), : len(totals)] = rungs


class CovariancesTransfer(Transfer[Covariances]):
    def save(self, device: Download) -> Iterator[Arrays]:
        pairs = np.array(device.launcher.shape.declaration.pairs)
        for parts in _saved(device, "products", slice(None), lambda sums: sums.astype(np.uint32)):
            yield {"pairs": pairs, **parts}

    def restore(self, state: State, device: Upload) -> None:
        wanted = self.statistic.wanted(device.launcher.shape, state)
        rungs = state[self.statistic.array("rungs")]
        device.totals["products"][0] = _whole_tiles(self.statistic, state)[wanted]
        device.rungs["products"][: len(rungs)] = rungs[:, wanted]


def _contrast_keys(launcher: Launcher, slot: int) -> list[str]:
    return [weighted.key for _, weighted in launcher.estimators[slot].contrasts]


class ContrastsTransfer(Transfer[ContrastSums]):
    """The kernel has them after the outputs' components.

    One that a restored state lacked misses its first samples. An endless spread tells that to the
    stop rule, and it is not saved.
    """

    def save(self, device: Download) -> Iterator[Arrays]:
        first = len(device.launcher.shape.components)
        for row, parts in enumerate(_saved(device, "components", slice(first, None), _decoded)):
            (whole,) = np.nonzero(parts["totals"]["highest"] != np.inf)
            keys = np.array(_contrast_keys(device.launcher, device.chunks[row].slot))
            kept: Arrays = {part: own[..., whole] for part, own in {"keys": keys, **parts}.items()}
            if device.launcher.shape.declaration.replicates:
                kept = {**kept, **sobol_sums(device, row, first + whole)}
            yield kept if len(whole) else {}

    def restore(self, state: State, device: Upload) -> None:
        shape, stored = device.launcher.shape, self.statistic.keys(state)
        keys = _contrast_keys(device.launcher, device.slot)
        for number, key in enumerate(keys, len(shape.components)):
            totals = np.zeros(1, COMPONENT)
            if key in stored:
                own = stored.index(key)
                totals = _whole_tiles(self.statistic, state)[[own]]
                device.rungs["components"][:, number] = state[self.statistic.array("rungs")][:, own]
                if shape.declaration.replicates:
                    restore_sobol_sums(self.statistic, state, slice(own, own + 1), device, number)
            else:
                totals["lowest"], totals["highest"] = -np.inf, np.inf
                device.rungs["components"]["spread"][:, number] = np.inf
            _encode(totals, device.totals["components"][0, number : number + 1])
