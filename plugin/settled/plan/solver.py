"""The points and the stop rules that `solve` tries."""

from dataclasses import dataclass, field
from functools import cached_property

from settled.plan.estimators import judge_at
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Config, Solve, Stop
from settled.spec.points.chunk import Point
from settled.spec.points.solve_grid import SolveGrid, solve_grid
from settled.stats.estimates.interval import Estimate
from settled.stats.moments import Sums


@dataclass(frozen=True)
class Solver:
    experiment: Experiment
    solve: Solve
    settings: Stop
    _capped: dict[int, StopRule] = field(default_factory=dict, compare=False)

    @cached_property
    def grid(self) -> SolveGrid:
        return solve_grid(self.solve, self.experiment.declaration)

    @cached_property
    def stop(self) -> StopRule:
        return stop_rule_for(self.settings, self.experiment, solve=self.solve)

    def capped(self, cap: int) -> StopRule:
        if cap not in self._capped:
            settings = self.settings.model_copy(update={"max_samples": cap})
            self._capped[cap] = stop_rule_for(settings, self.experiment, solve=self.solve)
        return self._capped[cap]

    def moved(self, point: Point, value: float) -> Point:
        return self.experiment.point(point.values | {self.grid.name: value}, point.label)

    def estimate(self, point: Point, sums: Sums, capped: bool) -> tuple[Estimate, float]:
        """Of the quantity that it watches, with the value that this is to cross."""
        judge = judge_at(self.experiment, self.stop, point)
        return judge.judged(self.solve.output, sums, capped), self.solve.equals


def solver_of(config: Config, experiment: Experiment) -> Solver | None:
    return Solver(experiment, config.solve, config.stop) if config.solve else None
