"""A caller's loop over a block of samples."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from settled.calls.arguments import Calls
from settled.calls.frames import failure_of
from settled.calls.messages import Arguments, Draw, Drawn, Failure
from settled.calls.outputs.returned import Returns
from settled.calls.randomness.streams import Streams
from settled.calls.randomness.twins import Twins
from settled.calls.subject import Subject


class Drawing:
    def __init__(self, subject: Subject, streams: Streams) -> None:
        self.subject, self.streams = subject, streams
        self._argument = streams.argument(subject.handover) if subject.handover else None
        self._calls, self._twins = Calls(subject, streams), Twins(streams)
        streams.take_arrivals("function")
        streams.seeding.changing = subject.changing_seeds
        streams.seeding.takes_long_seeds = getattr(subject.handover, "kind", "") == "seed"

    def call(self, arguments: Arguments) -> Callable[[], Any]:
        """It calls the function for the sample that has just begun."""
        function = self._calls.given(arguments.values)
        handover, argument = self.subject.handover, self._argument
        if not handover or not argument:
            return function
        if handover.is_first:
            return lambda: function(argument())
        return lambda: function(**{handover.argument: argument()})

    def block(self, order: Draw, under_way: memoryview | list[int]) -> Drawn:
        """under_way[0] always has the sample that is being drawn."""
        self._calls.keep_only(order.parcels)
        self._calls.given(order.parcels)  # which unpacks the generators that they hold

        def draw(order: Draw) -> Drawn:
            while True:
                drawn = self._block(order, under_way, self.streams.begin, self.call)
                if not self._calls.have_leaked():
                    return drawn

        self._twins.prepare(order, draw)
        return draw(order)

    def let_go(self) -> None:
        """Of all that it keeps alive between samples."""

    def _block(
        self,
        order: Draw,
        under_way: memoryview | list[int],
        begin: Callable[[int, int], None],
        call_with: Callable[[Arguments], Callable[[], Any]],
    ) -> Drawn:
        generator, stream = self.streams.generator, order.stream
        records, pending = generator.records, generator.records.pending
        records.origin = order.origin
        first = end = order.samples.start
        runs = [
            (run, call_with(given), Returns(first, given.left_out, given.summarised))
            for run, given in enumerate(order.runs)
        ]
        failures: list[Failure] = []
        started = perf_counter()
        for sample in order.samples:
            under_way[0] = records.sample = sample
            for run, call, returns in runs:
                begin(stream, sample)
                try:
                    returns.add(call())
                except KeyboardInterrupt:
                    raise
                except BaseException as error:
                    failures.append(failure_of(sample, run, error))
                    returns.skip()
                else:
                    if pending and not run:
                        records.keep()
                pending.clear()
            if failures and not order.skips_errors:
                break
            end += 1
            if perf_counter() - started > order.seconds:
                break
        outputs = [returns.outputs(end - first) for _, _, returns in runs]
        events, tallies = records.take(end)
        return Drawn(
            range(first, end), outputs, failures, events, tallies, perf_counter() - started
        )
