"""A caller's live Markov chains. A sample is one step of one of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from settled.calls.arguments import Calls
from settled.calls.drawing import Drawing
from settled.calls.messages import Arguments, Draw, Drawn, Echo, Load, Seating
from settled.calls.randomness.streams import Streams
from settled.calls.subject import Subject

MOST_CHUNKS = 2  # whose chains are kept alive


def endless(steps: object) -> Iterator[Any]:
    if not isinstance(steps, Iterator):
        raise TypeError(
            f"it was taken for a chain, but gives a {type(steps).__name__}. If that is one sample, "
            'put `@settled.model(form="sample")` above it'
        )
    yield from steps
    raise RuntimeError("the chain has ended, but settled decides its length; yield in `while True`")


class _Chain:
    def __init__(self, start: Callable[[], Any]) -> None:
        # `np.errstate` and its like may span a `yield`, and must not reach the other chains.
        self._context, self._start = copy_context(), start
        self._steps: Any = None
        self.taken = 0
        self.echo: Echo | None = None  # which its steps have begun to follow
        self.resume_streams: Callable[[], None] = lambda: None

    def leads_to(self, step: int, echo: Echo | None) -> bool:
        if echo and not self.echo:
            return self.taken <= min(step, echo.start)
        return self.taken <= step and self.echo == echo

    def step(self) -> Any:
        self._steps = self._steps or endless(self._context.run(self._start))
        self.taken += 1
        return self._context.run(next, self._steps)

    def close(self) -> None:
        with suppress(Exception):
            self._context.run(self._steps.close)


@dataclass
class _Chunk:
    parcels: list[str]
    chains: dict[int, _Chain] = field(default_factory=dict)
    doubles: dict[int, _Chain] = field(default_factory=dict)


class ChainDrawing(Drawing):
    """It can draw any step. A chain that is not alive just before that step runs from its start.

    A chain has its own state of every generator, which begins at the lane of the chain's number.
    """

    def __init__(self, subject: Subject, streams: Streams, seating: Seating) -> None:
        super().__init__(subject, streams)
        self.seating, self._calls = seating, Calls(subject, streams, may_share=False)
        self._chunks: dict[str, _Chunk] = {}  # the latest last
        self._current: _Chain | None = None

    def call(self, arguments: Arguments) -> Callable[[], Any]:
        """It takes the first step of a chain that is not kept."""
        start = super().call(arguments)
        return lambda: next(endless(start()))

    def block(self, order: Draw, under_way: memoryview | list[int]) -> Drawn:
        chunk, apart = self._chunk_of(order), dict[int, _Chain]()
        self._calls.given(order.parcels)  # which unpacks the generators that they hold
        self._twins.prepare(order, lambda first: self._steps(first, apart, under_way))
        for chain in apart.values():
            chain.close()
        return self._steps(order, chunk.chains, under_way)

    def block_of_double(self, order: Draw) -> Drawn:
        """The same steps, of a second copy of the chain."""
        return self._steps(order, self._chunk_of(order).doubles, [0])

    def let_go(self) -> None:
        self._keep(0)

    def _keep(self, chunks: int) -> None:
        while len(self._chunks) > chunks:
            oldest = self._chunks.pop(next(iter(self._chunks)))
            for chain in (*oldest.chains.values(), *oldest.doubles.values()):
                chain.close()

    def _chunk_of(self, order: Draw) -> _Chunk:
        key = order.chunk_key
        self._chunks[key] = self._chunks.pop(key, _Chunk(list(order.parcels)))
        self._keep(MOST_CHUNKS)
        self._calls.keep_only(key for each in self._chunks.values() for key in each.parcels)
        return self._chunks[key]

    def _switch_to(self, chain: _Chain | None) -> None:
        if self._current:
            self._current.resume_streams = self.streams.bookmark()
        self._current = chain
        if chain:
            chain.resume_streams()

    def _steps(
        self, order: Draw, alive: dict[int, _Chain], under_way: memoryview | list[int]
    ) -> Drawn:
        seating, echo, records = self.seating, order.echo, self.streams.generator.records

        def begun(number: int, start: Callable[[], Any]) -> _Chain:
            if number in alive:
                alive[number].close()
            alive[number] = _Chain(start)
            self._switch_to(alive[number])
            self.streams.begin(order.stream, number)
            return alive[number]

        def take(chain: _Chain, number: int, sample: int) -> Any:
            under_way[0] = records.sample = sample
            # Until its first `yield`, rng.index is the chain's number.
            records.origin = 0 if chain.taken else number - sample
            records.pending.clear()
            if echo and chain.taken >= echo.start:
                chain.echo, lane = echo, seating.sample_at(number, echo.original(chain.taken))
                self.streams.begin(order.stream, lane)
            return chain.step()

        def stepper(given: Arguments) -> Callable[[], Any]:
            start = Drawing.call(self, given)

            def step() -> Any:
                number, wanted = seating.seat(sample := records.sample)
                if not (chain := alive.get(number)) or not chain.leads_to(wanted, echo):
                    chain = begun(number, start)
                elif chain is not self._current:
                    self._switch_to(chain)
                while chain.taken < wanted:
                    take(chain, number, seating.sample_at(number, chain.taken))
                return take(chain, number, sample)

            return step

        # A generator that has raised cannot go on.
        drawn = self._block(order._replace(skips_errors=False), under_way, lambda *_: None, stepper)
        self._switch_to(None)
        for failure in drawn.failures:
            alive.pop(seating.seat(failure.sample)[0]).close()
        return drawn


def drawing_of(subject: Subject, streams: Streams, load: Load) -> Drawing:
    if load.seating:
        return ChainDrawing(subject, streams, load.seating)
    return Drawing(subject, streams)
