"""All in which a chunk of chains is run otherwise than one of independent samples."""

from collections.abc import Callable

import numpy as np

from settled.engines.native import abi
from settled.engines.native.abi import Status
from settled.engines.native.launching.simulation import Simulation
from settled.engines.native.launching.trace import describe_stray
from settled.engines.native.probes.drift_probe import hidden_drifts
from settled.errors import Interrupted
from settled.plan.experiment import Experiment
from settled.stats.doubts.statistic import DOUBTS, DoubtKind
from settled.stats.state import State


class ChainSimulation(Simulation):
    """They pause at each rung, and forget the steps before it if they go on."""

    can_drift = True

    @staticmethod
    def upheld(
        stopped: dict[Simulation, Status], is_interrupted: Callable[[], bool]
    ) -> dict[Simulation, Status]:
        """Chains that drift go on, unless they are at their cap."""
        unprobed = [
            each
            for each in stopped
            if each.doubts is not None and not any(d.holds(each.samples) for d in each.doubts)
        ]
        try:
            drifting = hidden_drifts(unprobed, is_interrupted)
        except Interrupted:
            return {}  # their checkpoints will stop at the same rung
        for each, doubts in drifting.items():
            each.doubts = [*(each.doubts or ()), *doubts]
        capped = {each: Status.max_samples for each in drifting if each.samples == each.end}
        return {each: status for each, status in stopped.items() if each not in drifting} | capped

    def _restore(self, start: State) -> None:
        """They keep the drifts that were found at their earlier rungs."""
        super()._restore(start)
        if self.doubts is not None:
            drifts = (each for each in DOUBTS.stored(start) or () if each.kind == DoubtKind.DRIFT)
            self.doubts = [*self.doubts, *drifts]

    def _next_pause(self) -> int:
        layout = self._experiment.layout
        if layout.is_doubling(self.samples):
            if not self.launches:  # this rule may stop the stored state where it is
                return self.samples
            self._start_sums_again()
        return layout.next_doubling(self.samples)

    def _start_sums_again(self) -> None:
        """About the latest means: the start may lie so far off that no digit would be left."""
        launcher, components = self.launcher, self.launcher.shape.components
        rungs = launcher.read([self.slot], "rungs", launcher.rung_dtype, self.progress.rungs)
        last = rungs[0, -1]["components"]
        means = last["shift"] + last["power"][:, 0] / (self.samples - self.begin)
        totals = np.zeros(1, abi.totals_dtype(len(components), len(launcher.shape.pairs)))
        is_bool = [each.output.type == "bool" for each in components]
        totals["components"]["shift"] = np.where(is_bool, 0, means)
        launcher.clear_sums(self.slot)
        launcher.write(self.slot, "totals", totals)
        self.begin = self.samples

    def _named(self, number: int) -> str:
        chain, step = self._experiment.layout.seat(number)
        return f"{super()._named(number)} (step {step} of chain {chain})"

    def _stray_fault(self) -> str:
        """Their steps cannot be drawn again, to find which it was."""
        return f"a step of a chain: {describe_stray(self.progress.stray, self.launcher)}."


def simulation_class(experiment: Experiment) -> type[Simulation]:
    return ChainSimulation if experiment.declaration.kind.has_chains else Simulation
