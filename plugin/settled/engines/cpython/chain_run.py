"""All in which a chunk of chains is run otherwise than one of independent samples."""

import math
from dataclasses import replace

import numpy as np

from settled.calls.messages import Draw
from settled.engines.cpython.chain_backlog import ChainBacklog
from settled.engines.cpython.chunk_run import Answer, ChunkRun, Sink
from settled.engines.cpython.drift_probe import DriftProbe
from settled.engines.engine import Assignment, Order
from settled.engines.progress import Progress
from settled.errors import ChunkError
from settled.stats.doubts.statistic import DOUBTS, Doubt, DoubtKind
from settled.stats.estimates.noise import as_judged
from settled.stats.estimates.replicate_warnings import first_unmixed
from settled.stats.history import rung_at
from settled.stats.replicates.statistic import CHAINS
from settled.stats.rule import Rung, Status
from settled.stats.state import State

_ALIKE = 1e-6  # of a standard deviation
_IN_LOCKSTEP = (
    "all chains take the same steps, so nothing shows the error. Remove any constant seed from the "
    "function, such as `default_rng(42)` or `np.random.seed(0)`; settled seeds each chain."
)


def _are_in_lockstep(state: State) -> bool:
    means, squares = (CHAINS.means(state, len(state.rungs) - 1, power) for power in (1, 2))
    variances = squares.mean(axis=1)
    are_alike = np.ptp(means, axis=1) ** 2 <= _ALIKE**2 * variances
    are_alike &= np.ptp(squares, axis=1) <= _ALIKE * variances
    return bool(variances.any() and are_alike.all())


class ChainRun(ChunkRun):
    """It is stored only at rungs, since a live chain cannot be, and would run again anyway."""

    _backlog: ChainBacklog[Answer]

    def __init__(self, work: Assignment, order: Order, place: int, cores: int) -> None:
        """`place` is among the chunks that run side by side."""
        super().__init__(work, order)
        chains = self._layout.replicates
        self._desks = [(place * chains + chain) % cores for chain in range(chains)]
        self._at_rung, self._doubts = super()._state(), list[Doubt]()
        self._totals.start_again()
        self._go_on()
        if isinstance(self.end, str):
            self.end = self._once_probed(self.end)

    def next_draw(self, desk: int, sharers: int, *, on_spec: bool) -> Draw | None:
        block = self._backlog.dealt_to(desk, self._sure, self._largest_block)
        echo = self._backlog.echo if isinstance(self._backlog, DriftProbe) else None
        return self._draw._replace(samples=block, echo=echo) if block else None

    def accumulate(self, sink: Sink) -> None:
        super().accumulate(sink)
        if isinstance(probe := self._backlog, DriftProbe) and probe.drifting is not None:
            state = self._at_rung
            span = state.samples, 2 * state.samples
            self._doubts = [Doubt(DoubtKind.DRIFT, number, *span) for number in probe.drifting]
            if self._doubts and state.samples < self._end:
                self._go_on()
                return
            found = {DOUBTS.array(n): own for n, own in DOUBTS.parts_of(self._doubts).items()}
            self._at_rung = replace(state, arrays={**state.arrays, **found})
            self.end = "max_samples" if self._doubts else self._verdict

    def progress(self, is_stalled: bool) -> Progress:
        return super().progress(is_stalled)._replace(doubts=self._doubts)

    def _go_on(self) -> None:
        samples = range(self._totals.samples, self._end)
        self._backlog = ChainBacklog(samples, self._layout, self._desks)

    def _once_probed(self, status: Status) -> Status:
        """A stop waits for the probe's answer."""
        if status != "running":
            self._verdict = status
            self._backlog = DriftProbe(self._at_rung, self._layout, self._desks)
        return "running"

    def _placed(self, sample: int, error: ChunkError) -> ChunkError:
        chain, step = self._layout.seat(sample)
        return ChunkError(f"at step {step} of chain {chain}, {error.message}", error.remedy)

    def _kept_rungs(self) -> list[int]:
        """The tests of mixing look back, also to before `min_samples`."""
        return sorted(self._layout.rungs(1, self._end))

    @property
    def _storable(self) -> int:
        return self._at_rung.samples

    def _state(self) -> State:
        return self._at_rung

    def _reach_rung(self) -> Status | ChunkError:
        self._totals.reach_rung(keep=True)
        state = super()._state()
        if state.samples >= self._stop.min_samples and _are_in_lockstep(state):
            return ChunkError(_IN_LOCKSTEP)
        self._at_rung, components = state, range(len(self._estimator.shape.components))
        self._totals.start_again()
        rung = rung_at(self._estimator, state, len(state.rungs) - 1, components)
        return self._once_probed(self._judged(rung))

    def _judged(self, rung: Rung) -> Status:
        before, status = self._last_rung, super()._judged(rung)
        estimates = self._estimator.estimates(as_judged(rung.sums), None, {}, rung.readings)
        estimates = estimates[: len(self._estimator.shape.components)]
        if rung.samples >= self._stop.min_samples and (unmixed := first_unmixed(estimates)):
            worst = self._last_rung.worst
            self._last_rung = self._last_rung._replace(
                worst=worst and worst._replace(excess=math.inf),
                unmixed_rungs=before.unmixed_rungs + 1,
                unmixed_component=estimates.index(unmixed),
            )
        return status
