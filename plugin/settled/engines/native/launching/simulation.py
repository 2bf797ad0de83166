"""Takes one chunk from a stored state, or from nothing, towards its stop."""

from collections.abc import Callable

from settled.engines.native.abi import NONE, Mailbox, Mode, Progress, Status
from settled.engines.native.launching.drain import Sink, drain, samples_that_fit
from settled.engines.native.launching.faults import fault_of, stray_fault
from settled.engines.native.launching.launcher import Launcher, Request
from settled.engines.native.launching.transfers.registry import restore, save
from settled.engines.native.launching.transfers.transfer import Paused
from settled.errors import ChunkError
from settled.stats.doubts.statistic import Doubt, octaves
from settled.stats.rule import binding_doubts
from settled.stats.state import State


class Simulation:
    """Of independent samples. A launch is request(), the launcher's run(), and conclude()."""

    can_drift = False  # and so a probe must look at each stop

    def __init__(
        self,
        launcher: Launcher,
        slot: int,
        span: range,
        stored: State | None = None,
        doubts: list[Doubt] | None = None,
    ) -> None:
        self.launcher, self.slot, self.end = launcher, slot, span.stop
        self.chunk, self.seconds = launcher.chunks[slot], 0.0
        self._experiment = experiment = launcher.experiment
        self.progress = Progress(samples=span.start)
        self.begin = self.samples = span.start
        self.probe_samples, self.events = min(experiment.layout.probe_samples, span.stop), 0
        self._pause = NONE
        self._restored = set(stored.arrays) if stored and len(stored.rungs) else None
        self.doubts = doubts  # if a probe looks for them
        if stored:
            self._restore(stored)
        self.first_sample, self.first_events = self.samples, self.events

    @property
    def launches(self) -> int:
        return self.launcher.launches[self.slot]

    @property
    def mailbox(self) -> Mailbox:
        return self.launcher.backend.mailboxes[self.slot]

    def request(self, yield_at_ended: int = NONE) -> Request:
        stop, estimator = self.launcher.stop, self.launcher.estimators[self.slot]
        # A later part of a search has no rungs: its sums are not those of the whole.
        last, is_later_part = self.progress, self._experiment.layout.first_drawn(self.begin) > 0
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
            "min_samples": NONE if is_later_part else stop.min_samples,
            "doubted_octaves": octaves(binding_doubts(stop, estimator, self.doubts or ())),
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

    def _next_pause(self) -> int:
        return self._pause

    def paused(self) -> Paused:
        ends_in_a_tile = self._experiment.layout.tile_start(self.samples) != self.samples
        return Paused(self.slot, self.progress, ends_in_a_tile, self._restored, self.doubts)

    def _restore(self, start: State) -> None:
        whole = self._experiment.layout.tile_start(start.samples)
        self.progress = Progress(whole, len(start.rungs), start.probe_hash)
        restore(self.launcher, self.slot, start, self.progress)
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
            raise fault_of(self.launcher, self.slot, number, self._named(number))

    def _named(self, number: int) -> str:
        return f"sample {self._experiment.domain.origin + number}"

    def _stray_fault(self) -> str:
        return stray_fault(self.launcher, self.slot, self.progress, self.probe_samples)


def snapshots(simulations: list[Simulation]) -> list[State]:
    """Of chunks that share a launcher."""
    if not simulations:
        return []
    saved = save(simulations[0].launcher, [each.paused() for each in simulations])
    return [
        State(
            each.begin, each.samples, each.events, each.probe_samples, each.progress.probe_hash, own
        )
        for each, own in zip(simulations, saved, strict=True)
    ]
