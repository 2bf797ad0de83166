"""Empties the append buffer, and draws again whatever did not fit into it."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from settled.engines.native.abi import NONE, Mode, Progress
from settled.engines.native.launching.launcher import Launcher

# Gets batches in order of sample. Within one, only each sample's own events are in order.
Sink = Callable[[NDArray[Any]], None]

_TARGET_FILL = 0.8


def samples_that_fit(capacity: int, samples: int, events: int) -> int:
    """How many samples should fill most of the buffer, going by a run that was seen."""
    return max(1, int(samples * min(4.0, _TARGET_FILL * capacity / max(events, 1))))


def _take_complete(launcher: Launcher, slot: int, progress: Progress, sink: Sink) -> None:
    """Passes on the events of every sample before the first that lost one."""
    count = min(progress.appended, launcher.event_capacity)
    records = launcher.read([slot], "events", launcher.event_dtype, count)[0]
    if progress.first_lost != NONE:
        records = records[records["sample"] < progress.first_lost]
    if records.size:
        sink(records)


def drain(launcher: Launcher, slot: int, progress: Progress, drawn_from: int, sink: Sink) -> None:
    """After a launch that drew the samples from `drawn_from` to `progress.samples`."""

    def redraw(first: int, last: int, **ordinals: int) -> Progress:
        again = Progress(samples=launcher.experiment.layout.tile_start(first))
        window = {"end": last, "emit_from": first, "emit_to": last, **ordinals}
        launcher.run_alone(slot, again, last - again.samples, mode=Mode.redraw, **window)
        return again

    capacity, end = launcher.event_capacity, progress.samples
    first, last = drawn_from, end
    while True:
        _take_complete(launcher, slot, progress, sink)
        width = samples_that_fit(capacity, last - first, progress.appended)
        if progress.first_lost != NONE and last - first == 1:
            # One sample has more events than the buffer holds.
            for ordinal in range(0, progress.appended, capacity):
                window = redraw(first, last, ordinal_from=ordinal, ordinal_to=ordinal + capacity)
                _take_complete(launcher, slot, window, sink)
            first = last
        else:
            first = min(progress.first_lost, last)
        if first >= end:
            return
        last = min(first + width, end)
        progress = redraw(first, last)
