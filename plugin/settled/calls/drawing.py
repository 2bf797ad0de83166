"""A caller's loop over a block of samples."""

import traceback
from time import perf_counter
from typing import Any

from settled.calls.messages import Draw, Drawn, Failure
from settled.calls.returned import Returns
from settled.calls.streams import Streams
from settled.calls.subject import Subject


def _failure(sample: int, run: int, error: BaseException) -> Failure:
    frames = traceback.format_list(traceback.extract_tb(error.__traceback__)[1:])
    return Failure(sample, run, f"{type(error).__name__}: {error}", "".join(frames))


def draw(subject: Subject, streams: Streams, order: Draw, under_way: memoryview) -> Drawn:
    """under_way[0] always has the sample that is being drawn."""
    function, handover, generator = subject.function, subject.handover, streams.generator
    first = end = order.samples.start
    runs = [(run, dict(given), Returns(first)) for run, given in enumerate(order.runs)]
    failures: list[Failure] = []
    events: list[tuple[int, dict[str, Any]]] = []
    started = perf_counter()
    for sample in order.samples:
        under_way[0], generator.index = sample, order.origin + sample
        for run, arguments, returns in runs:
            streams.begin(order.stream, sample)
            if handover:
                arguments[handover.argument] = streams.argument(handover)
            try:
                returns.add(function(**arguments))
            except (Exception, SystemExit) as error:
                failures.append(_failure(sample, run, error))
                returns.skip()
            else:
                if generator.emitted and not run:
                    events += [(sample, fields) for fields in generator.emitted]
            generator.emitted.clear()
        if failures and not order.skips_errors:
            break
        end += 1
        if perf_counter() - started > order.seconds:
            break
    outputs = [returns.outputs(end - first) for _, _, returns in runs]
    tallies = generator.take_tallies()
    return Drawn(range(first, end), outputs, failures, events, tallies, perf_counter() - started)
