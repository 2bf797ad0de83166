"""What the store keeps of a chunk."""

from dataclasses import dataclass
from typing import NamedTuple

from settled.stats.state import State

CHECKPOINT = "checkpoint"


class EventPart(NamedTuple):
    file: str  # empty until the file is published
    row_group: int


class Attempt(NamedTuple):
    started: float
    host: str
    backend: str
    device: str
    compiler: str
    samples_from: int
    samples_drawn: int
    launches: int
    seconds: float


@dataclass(frozen=True)
class Record:
    key: str
    platform: str  # empty with exact math
    stop_key: str  # of the stop rule that ended it; empty in a checkpoint
    status: str
    budget: int  # no sample needed more steps or updates than this
    state: State
    events: list[EventPart]
    attempts: list[Attempt]
    segment: str = ""  # its name in the store, once it is there
