"""Saves and restores a chunk, through the transfer of each of its statistics."""

from collections.abc import Iterator, Sequence
from typing import Any

from settled.engines.native.abi import Progress
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.transfers import bins, replicates, sums, tails
from settled.engines.native.launching.transfers.transfer import Download, Paused, Transfer, Upload
from settled.stats.bins import BinnedStatistic
from settled.stats.contrasts import ContrastSums
from settled.stats.covariances import Covariances
from settled.stats.doubts.statistic import Doubts
from settled.stats.histograms.statistic import Histograms
from settled.stats.moments import PowerSums
from settled.stats.replicates.statistic import Chains, Sobol
from settled.stats.state import RUNG, RUNGS, Arrays, State
from settled.stats.tails.statistic import Tails
from settled.stats.tallies import CoarseWeights


class _DoubtsTransfer(Transfer[Doubts]):
    """They stay on the host, and whoever starts a chunk decides which it has."""

    def save(self, device: Download) -> Iterator[Arrays]:
        return (self.statistic.parts_of(chunk.doubts) for chunk in device.chunks)

    def restore(self, state: State, device: Upload) -> None:
        pass


_TRANSFERS: dict[type, type[Transfer[Any]]] = {
    PowerSums: sums.MomentsTransfer,
    Covariances: sums.CovariancesTransfer,
    ContrastSums: sums.ContrastsTransfer,
    Histograms: bins.HistogramsTransfer,
    BinnedStatistic: bins.BinsTransfer,
    CoarseWeights: bins.CoarseWeightsTransfer,
    Tails: tails.TailsTransfer,
    Sobol: replicates.SobolTransfer,
    Chains: replicates.ChainsTransfer,
    Doubts: _DoubtsTransfer,
}


def _transfers(launcher: Launcher) -> Iterator[Transfer[Any]]:
    for statistic in launcher.experiment.statistics:
        kind = next(filter(_TRANSFERS.__contains__, type(statistic).__mro__))
        yield _TRANSFERS[kind](statistic)


def save(launcher: Launcher, chunks: list[Paused]) -> Sequence[Arrays]:
    device = Download(launcher, chunks)
    counts = device.rungs[["samples", "events"]].astype(RUNG)
    found = [{RUNGS: own[: each.progress.rungs]} for own, each in zip(counts, chunks, strict=True)]
    for transfer in _transfers(launcher):
        for arrays, parts in zip(found, transfer.save(device), strict=True):
            arrays.update((transfer.statistic.array(part), own) for part, own in parts.items())
    return found


def restore(launcher: Launcher, slot: int, state: State, progress: Progress) -> None:
    device = Upload(launcher, slot, progress)
    for name in ("samples", "events"):
        device.rungs[name][: progress.rungs] = state.rungs[name]
    for transfer in _transfers(launcher):
        transfer.restore(state, device)
    device.write("totals", device.totals)
    device.write("rungs", device.rungs)
