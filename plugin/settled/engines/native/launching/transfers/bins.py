"""The statistics that count in the kernel's bins."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from settled.engines.native import abi
from settled.engines.native.launching.transfers.transfer import Download, Transfer, Upload
from settled.stats.bins import BinnedStatistic
from settled.stats.exact import DIGITS
from settled.stats.state import Arrays, State, on_demand
from settled.stats.tallies import CoarseWeights


class BinsTransfer(Transfer[BinnedStatistic[Any]]):
    def save(self, device: Download) -> Iterator[Arrays]:
        own = self.statistic.stretch(device.launcher.shape)
        for words in device.read("bins", np.uint64):
            yield {self.statistic.bins_part: on_demand(words.reshape(-1, 2)[own])}

    def restore(self, state: State, device: Upload) -> None:
        first = self.statistic.stretch(device.launcher.shape).start
        device.write("bins", state[self.statistic.bins_array], first * abi.BIN.itemsize)


class HistogramsTransfer(BinsTransfer):
    def save(self, device: Download) -> Iterator[Arrays]:
        weights = device.read("weighted_bins", np.int64).astype(np.uint32)
        for counts, own in zip(super().save(device), weights, strict=True):
            yield {**counts, "weights": own.reshape(-1, DIGITS)} if own.size else counts

    def restore(self, state: State, device: Upload) -> None:
        super().restore(state, device)
        if device.launcher.shape.weighted_bin_count:
            device.write("weighted_bins", state[self.statistic.array("weights")].astype(np.int64))


class CoarseWeightsTransfer(Transfer[CoarseWeights]):
    def save(self, device: Download) -> Iterator[Arrays]:
        for chunk in device.chunks:
            yield {"coarse_weights": np.array(chunk.progress.coarse_weights, np.uint64)}

    def restore(self, state: State, device: Upload) -> None:
        device.progress.coarse_weights = self.statistic.read(device.launcher.shape, state)
