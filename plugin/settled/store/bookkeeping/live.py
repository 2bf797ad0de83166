"""What running jobs say of their progress."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from settled.errors import SettledError
from settled.store.folders import LIVE, Folders

# Long enough for a shared file system's lag, and for clocks that differ a little.
_STALE_SECONDS = 30


@dataclass(frozen=True)
class LiveChunk:
    job: str
    chunks_done: int  # of this job
    chunks_begun: int  # and not done; the rest describes the first of them
    position: int  # of the chunk in its job
    chunk: str
    backend: str
    samples: int
    rate: float  # samples a second
    seconds_left: float | None
    # At the last rung, for the target that is furthest from its tolerance:
    output: str | None
    mean: float | None
    half_width: float | None
    error_over_target: float | None
    time: float
    warnings: list[str] = field(default_factory=list)  # of the job, for a cluster's head
    counts: list[tuple[str, int, int]] = field(default_factory=list)  # what, so far, and wanted
    trying: str = ""  # the value at which a crossing's job is


def publish_live(folders: Folders, live: LiveChunk) -> None:
    with suppress(SettledError):  # progress is not worth failing for
        folders.blobs.write_note(f"{LIVE}{live.job}.json", asdict(live))


def withdraw_live(folders: Folders, job: str) -> None:
    folders.blobs.delete(f"{LIVE}{job}.json")


def read_live(folders: Folders) -> list[LiveChunk]:
    found = []
    for name in sorted(folders.blobs.list(LIVE, ".json")):
        with suppress(TypeError):
            found.append(LiveChunk(**folders.blobs.read_note(name)))
    return [live for live in found if time.time() - live.time < _STALE_SECONDS]
