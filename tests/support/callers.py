"""Draws a function's samples as the CPython engine does."""

import math
import sys
from contextlib import closing, contextmanager

from settled.calls.caller import Caller
from settled.calls.drawing import Drawing
from settled.calls.messages import Arguments, Draw, Load
from settled.calls.packing.shipping import pack
from settled.calls.project import Project
from settled.calls.randomness.streams import Streams
from settled.calls.signature.handover import handover_of
from settled.calls.subject import Subject


def subject_of(function, given=()):
    return Subject(function, handover_of(function, given))


def load_of(function, given=()):
    project = Project.around(function)
    return Load(pack(subject_of(function, given), project).content, list(sys.path), project)


def order(samples, stream=7, **arguments):
    return Draw(stream, samples, [Arguments(arguments)], math.inf, True)


@contextmanager
def caller_of(function, given=()):
    """Gives a function from a Draw to its answer."""
    with closing(Caller()) as caller:
        caller.ask(load_of(function, given))
        yield lambda draw: caller.ask(draw) or caller.answer()


@contextmanager
def drawing_here():
    """Gives a function that makes the Drawing of a function in this process."""
    with closing(Streams()) as streams:
        yield lambda function, given=(): Drawing(subject_of(function, given), streams)
