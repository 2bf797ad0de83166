"""The study `solve`: along each line of the sweep, where a quantity crosses a value."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from settled.errors import SettledError
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Solve, Stop
from settled.spec.points.chunk import Point
from settled.studies.adaptive import AdaptiveStudy, Ask, Asking
from settled.studies.solve.bisection import Side, bisection
from settled.studies.solve.grid import solve_grid
from settled.studies.solve.solutions import Line
from settled.studies.study import Finding, Solution

# A bisection looks at many points, and at each on every rung. With this added to z^2, one look in
# all of them errs about as seldom as a single look would at z.
_REPEATED_LOOKS = 12
_STATUSES = {"converged": "decided", "max_samples": "undecided"}


def _rising_caps(stop: StopRule) -> list[int]:
    """Powers of two are rungs, so no tile is drawn twice."""
    octaves = range((stop.min_samples - 1).bit_length(), (stop.end - 1).bit_length(), 2)
    return [*(1 << octave for octave in octaves), stop.end]


class Crossings(AdaptiveStudy):
    settings: Solve
    unknown_cost = "the cost of `solve` depends on the slope at each crossing"

    def read_settings(self) -> None:
        solve, declaration = self.settings, self.experiment.declaration
        self._grid = solve_grid(solve, declaration)
        self.output = solve.output
        self.over = self.solved = [solve.parameter]
        self.heading = f"{solve.parameter} where {solve.output} = {solve.equals:g}"
        output = declaration.outputs.get(solve.output)
        if output and output.bounds and not output.bounds[0] < solve.equals < output.bounds[1]:
            raise SettledError(
                f"solve.equals: `{solve.output}` lies between {output.bounds[0]:g} and "
                f"{output.bounds[1]:g}, so it cannot cross {solve.equals:g}."
            )

    def identity(self) -> object:
        return self.settings.model_dump()

    def rule(self, section: Stop) -> StopRule:
        """A point stops once its side is known."""
        rule = stop_rule_for(section, self.experiment, targets={self.output: (0.0, 0.0)})
        z = math.sqrt(rule.z * rule.z + _REPEATED_LOOKS)
        return replace(rule, threshold=self.settings.equals, judging_z=z, statuses=_STATUSES)

    def groups(self, points: Iterable[Point]) -> list[list[Point]]:
        """Only its lower end names a line's job."""
        return [group[:1] for group in super().groups(points)]

    def explore(self, group: list[Point]) -> Asking:
        grid = self._grid
        places = bisection(grid.steps, _rising_caps(self.stop))
        with suppress(StopIteration):
            place, cap = next(places)
            while True:
                (found,) = yield Ask([self.moved(group[0], {grid.name: grid.value(place)})], cap)
                place, cap = places.send(Side.of(found.estimate, self.settings.equals))

    def conclude(self, group: list[Point], findings: list[Finding]) -> Iterator[Solution]:
        yield Line(self.settings, self._grid, group[0], findings).solution()
