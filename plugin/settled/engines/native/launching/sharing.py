"""Shares a device among chunks. Which of them run together never changes their results."""

import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from settled.engines.native.abi import NONE
from settled.engines.native.launching.launcher import Launcher, Request

# A chunk that has had the device for this long loses little to its rungs by running alone.
_LONG_SECONDS = 0.02
_TILES_A_BLOCK_TO_FILL = 4
_SPANS_AN_OCTAVE = 5


class Tenant(Protocol):
    """Work in one of a launcher's slots."""

    launcher: Launcher
    slot: int
    samples: int
    end: int

    def request(self, yield_at_ended: int) -> Request: ...


Running = TypeVar("Running", bound=Tenant)


def _fills_device(tenant: Tenant) -> bool:
    """Whether it has enough tiles before its next rung to keep every block busy."""
    launcher = tenant.launcher
    samples = max(tenant.samples, launcher.backend.mailboxes[tenant.slot].samples)
    layout, left = launcher.experiment.layout, tenant.end - samples
    span = left if launcher.stop.exhaustive else min(left, samples // _SPANS_AN_OCTAVE)
    strands = span // layout.tile_samples(samples) * layout.tile_strands
    return launcher.useful_blocks(strands // _TILES_A_BLOCK_TO_FILL) >= launcher.geometry.blocks


def _share_out(waiting: int, useful: int, blocks: int, most: int) -> tuple[int, int]:
    """How many chunks to run, and on how many blocks each, so that few blocks are left over."""
    count = min(waiting, blocks, most)
    shares = {min(useful, blocks // count), min(useful, -(-blocks // count))}
    return max(
        ((min(count, blocks // share), share) for share in shares), key=lambda c: (c[0] * c[1], c)
    )


class Sharing:
    def __init__(self) -> None:
        self._long: set[Tenant] = set()

    def launch(self, waiting: list[Running], should_yield: Callable[[], bool]) -> list[Running]:
        """Runs some of these for a while. Gives those, each of which must then be concluded."""
        launcher = waiting[0].launcher
        candidates = [each for each in waiting if each not in self._long] or waiting[:1]
        useful = launcher.useful_blocks(max(each.end - each.samples for each in candidates))
        count, share = _share_out(
            len(candidates), useful, launcher.geometry.blocks, launcher.kernel.sizes.most_chunks
        )
        chosen = candidates[:count]
        could_use_more = count > 1 and (share < useful or count < len(candidates))
        limit = launcher.execution.launch_seconds or launcher.backend.launch_seconds
        started = time.monotonic()

        def watch() -> None:
            elapsed, grown = time.monotonic() - started, []
            if could_use_more and elapsed > count * _LONG_SECONDS:
                grown = [each for each in chosen if _fills_device(each)]
            self._long.update(grown)
            if should_yield() or grown or (limit and elapsed > limit):
                launcher.ask_to_yield()

        yield_at_ended = -(-count // 3) if could_use_more else NONE
        launcher.run([each.request(yield_at_ended) for each in chosen], share, watch)
        return chosen
