"""Proves that a function's own seed makes every sample the same."""

import dis
import inspect
import pickle
from collections import defaultdict
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple

from settled.calls.drawing import Drawing
from settled.calls.frames import users_line, way_to
from settled.calls.messages import Draw
from settled.calls.randomness.seeding import replaced
from settled.calls.subject import Subject


class _Moment(NamedTuple):
    """When a generator is about to take a seed, or the call has ended."""

    line: str
    seed: str
    moved: dict[str, bytes]  # the state of each source that is not where the sample began
    way: str = ""


def _may_read_its_seed(subject: Subject) -> bool:
    """A number can go where nothing follows it, such as to another program."""
    if not subject.handover or subject.handover.kind != "seed":
        return False
    if not inspect.isfunction(subject.function):
        return True
    code, name = subject.function.__code__, subject.handover.argument
    return name not in code.co_varnames or any(x.argval == name for x in dis.get_instructions(code))


def _moments(drawing: Drawing, order: Draw, sample: int) -> list[_Moment]:
    streams, moments, calls = drawing.streams, list[_Moment](), list[object]()

    def states() -> dict[str, bytes]:
        return {name: pickle.dumps(state) for name, state in streams.states().items()}

    def moved() -> dict[str, bytes]:
        return dict(states().items() - at_first.items())

    def hear(seed: Any, frame: FrameType) -> None:
        if type(seed) is tuple and not seed:
            return  # the spawn key of a seed that was just heard
        # RandomState(0) takes entropy first, and then its seed.
        call, is_spawn_key = (frame, frame.f_lasti), type(seed) is tuple
        if calls == [call] and not is_spawn_key and moments[-1].seed == repr(streams.last_entropy):
            moments.pop()
        calls[:] = [call]
        moments.append(_Moment(users_line(frame), repr(seed), moved(), way_to(frame)))

    streams.begin(order.stream, sample)
    at_first = states()
    with replaced(streams.seeding, "listener", hear), suppress(Exception, SystemExit):
        drawing.call(order.runs[0])()
    streams.generator.records.pending.clear()
    return [*moments, _Moment("", "", moved())]


def seeds_taken(drawing: Drawing, order: Draw) -> dict[str, list[str]]:
    """In its first sample, by the way to each."""
    found = defaultdict(list)
    for each in _moments(drawing, order, order.samples.start)[:-1]:
        found[each.way].append(each.seed)
    return found


def constant_seed(drawing: Drawing, order: Draw, samples: tuple[int, int]) -> str | None:
    """Says where it is, if these two samples set the same seeds and take nothing from the stream.

    All other samples then do just the same. A function that draws nothing at all is let be.
    """
    if _may_read_its_seed(drawing.subject):
        return None
    records = drawing.streams.generator.records
    records.has_told_index = False
    moments = _moments(drawing, order, samples[0])
    if moments == [_Moment("", "", {})] or records.has_told_index:
        return None
    if moments != _moments(drawing, order, samples[1]):
        return None
    first = moments[0]
    cause = (
        f"the seed {first.seed:.40} at {first.line}" if first.line else "a seed or state it sets"
    )
    return (
        f"every sample is the same, because the function draws only from {cause}. Remove that, as "
        "settled seeds each sample itself. If the seed is a parameter, give it no value. If it is "
        "inside one, pass it in, as in `lambda seed: simulate(Settings(seed=seed))`."
    )
