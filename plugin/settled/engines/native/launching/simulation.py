"""Takes one chunk from a stored state, or from nothing, towards its stop."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native import abi
from settled.engines.native.abi import NONE, Mailbox, Mode, Progress, Status
from settled.engines.native.launching.drain import Sink, drain, samples_that_fit
from settled.engines.native.launching.faults import cause_of, stray_fault
from settled.engines.native.launching.launcher import Launcher, Request
from settled.engines.native.launching.replicate_transfer import (
    read_replicates,
    restore_replicates,
)
from settled.engines.native.launching.tail_transfer import (
    read_readings,
    read_tail_counts,
    restore_tails,
)
from settled.engines.native.launching.transfer import memory_of, totals_from
from settled.errors import ChunkError
from settled.stats.contrast_state import as_in_kernel, as_stored
from settled.stats.doubts.statistic import Doubt, as_readings, octaves
from settled.stats.state import DIGITS, State, resized_rungs

Bins = NDArray[np.uint64]  # the low and the high word of each


class Simulation:
    """Of independent samples. A launch is request(), the launcher's run(), and conclude()."""

    can_drift = False  # and so a probe must look at each stop

    def __init__(
        self,
        launcher: Launcher,
        slot: int,
        span: range,
        stored: tuple[State, Bins] | None = None,
        doubts: list[Doubt] | None = None,
    ) -> None:
        self.launcher, self.slot, self.end = launcher, slot, span.stop
        self.chunk, self.seconds = launcher.chunks[slot], 0.0
        self._experiment = experiment = launcher.experiment
        self.progress = Progress(samples=span.start)
        self.begin = self.samples = span.start
        self.probe_samples, self.events = min(experiment.layout.probe_samples, span.stop), 0
        self._pause = NONE
        self.incomplete_readings: set[str] = set()
        self.doubts = doubts  # if a probe looks for them
        if stored:
            start = stored[0].keeping(experiment.declaration.pairs)
            self._restore(as_in_kernel(start, self.contrast_keys), stored[1])
        self.first_sample, self.first_events = self.samples, self.events

    @property
    def contrast_keys(self) -> list[str]:
        return [weighted.key for _, weighted in self.launcher.estimators[self.slot].contrasts]

    @property
    def launches(self) -> int:
        return self.launcher.launches[self.slot]

    @property
    def mailbox(self) -> Mailbox:
        return self.launcher.backend.mailboxes[self.slot]

    def request(self, yield_at_ended: int = NONE) -> Request:
        last = self.progress
        self.progress = Progress(last.samples, last.rungs, last.probe_hash, last.coarse_weights)
        fields = {
            "mode": Mode.draw,
            "end": self.end,
            "pause": self._next_pause(),
            "probe_samples": 0 if self.launches else self.probe_samples,
            "tally_from": self.samples,
            "emit_from": self.samples,
            "emit_to": NONE,
            "earlier_events": self.events,
            "min_samples": self.launcher.stop.min_samples if self._is_judged() else NONE,
            "doubted_octaves": octaves(self._binding_doubts()),
            "yield_at_ended": yield_at_ended,
        }
        return Request(self.slot, self.progress, fields)

    def conclude(self, sink: Sink) -> Status:
        """After this, the sums, the tallies and the sink cover the same samples."""
        progress = self.progress
        status = Status(progress.status)
        self._raise_faults(status)
        if status == Status.overshot:
            return status
        if progress.appended:
            drain(self.launcher, self.slot, progress, self.samples, sink)
        if progress.first_lost != NONE or self._pause != NONE:
            # Yielding before the buffer is full is cheaper than drawing samples twice.
            fitting = samples_that_fit(
                self.launcher.event_capacity, progress.samples - self.samples, progress.appended
            )
            self._pause = min(progress.samples + fitting, NONE)
        self.samples = progress.samples
        self.events += progress.appended
        return status

    @staticmethod
    def upheld(
        stopped: dict["Simulation", Status], is_interrupted: Callable[[], bool]
    ) -> dict["Simulation", Status]:
        """Those of a launch's stops that stand."""
        return stopped

    def _is_judged(self) -> bool:
        """A later part of a search has no rungs: its sums are not those of the whole."""
        return not self.begin

    def _binding_doubts(self) -> list[Doubt]:
        """Those of the means that the rule reads."""
        if not self.doubts:
            return []
        read = self.launcher.estimators[self.slot].means_read(self.launcher.stop.targets)
        return [doubt for doubt in self.doubts if doubt.component in read]

    def _next_pause(self) -> int:
        return self._pause

    def _restore(self, start: State, bins: Bins) -> None:
        components, pairs = self.launcher.shape.counts
        memory: dict[str, NDArray[Any]] = {
            "totals": memory_of(start.whole_tiles or start.totals),
            "bins": bins,
            "weighted_bins": start.weighted_bins,
            "rungs": resized_rungs(
                start.rungs, max(components, 1), max(pairs, 1), list(range(pairs))
            ),
        }
        if start.replicates:
            restore_replicates(self.launcher, self.slot, start.replicates, memory.pop("rungs"))
        for purpose, content in memory.items():
            self.launcher.write(self.slot, purpose, content)
        self.incomplete_readings = restore_tails(self.launcher, self.slot, start)
        whole = self._experiment.layout.tile_start(start.samples)
        self.progress = Progress(whole, len(start.rungs), start.probe_hash, start.coarse_weights)
        self.begin, self.samples = start.begin, start.samples
        self.probe_samples, self.events = start.probe_samples, start.events

    def _raise_faults(self, status: Status) -> None:
        if status == Status.different:
            raise ChunkError(
                f"{self.launcher.backend.device} does not reproduce the first samples of its "
                "stored state, so it cannot go on from there. The likely cause is draw order: "
                "compilers run two draws in one expression in different orders. Give each draw "
                "its own statement, or finish the chunk on the backend that began it."
            )
        if self.progress.abandoned:
            raise ChunkError(self._stray_fault())
        if (number := self.progress.first_fault) != NONE:
            cause = cause_of(self.launcher, self.slot, number)
            raise ChunkError(f"{self._named(number)}: {cause}.")

    def _named(self, number: int) -> str:
        return f"sample {self._experiment.domain.origin + number}"

    def _stray_fault(self) -> str:
        return stray_fault(self.launcher, self.slot, self.progress, self.probe_samples)


def snapshots(simulations: list[Simulation]) -> list[tuple[State, Bins]]:
    """Of chunks that share a launcher. Reading them together saves most of a small chunk's time."""
    if not simulations:
        return []
    launcher, slots = simulations[0].launcher, [simulation.slot for simulation in simulations]
    experiment, counts = launcher.experiment, launcher.shape.counts
    partial = [experiment.layout.tile_start(each.samples) != each.samples for each in simulations]
    totals, whole_tiles = (
        totals_from(launcher.read(slots, purpose, abi.totals_dtype(*counts))[:, 0], *counts)
        if wanted
        else []
        for purpose, wanted in (("totals", True), ("whole_tiles", any(partial)))
    )
    most = max(simulation.progress.rungs for simulation in simulations)
    rungs = launcher.read(slots, "rungs", launcher.rung_dtype, most)
    rungs = resized_rungs(rungs.ravel(), *counts, list(range(counts[1]))).reshape(rungs.shape)
    weighted = launcher.read(slots, "weighted_bins", np.int64)
    states = (
        State(
            begin=each.begin,
            samples=each.samples,
            events=each.events,
            probe_samples=each.probe_samples,
            probe_hash=each.progress.probe_hash,
            coarse_weights=each.progress.coarse_weights,
            pairs=experiment.declaration.pairs,
            totals=totals[row],
            whole_tiles=whole_tiles[row] if partial[row] else None,
            weighted_bins=weighted[row].reshape(-1, DIGITS),
            rungs=rungs[row, : each.progress.rungs],
            tails=read_tail_counts(launcher, each.slot),
            readings=read_readings(
                launcher, each.slot, each.progress.rungs, each.incomplete_readings
            )
            | as_readings(each.doubts),
            replicates=read_replicates(launcher, each.slot, each.progress.rungs),
        )
        for row, each in enumerate(simulations)
    )
    stored = map(as_stored, states, (each.contrast_keys for each in simulations))
    return list(zip(stored, launcher.read(slots, "bins", np.uint64), strict=True))
