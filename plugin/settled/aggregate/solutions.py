"""Where each crossing lies, from the pooled points along it."""

import json
import math
from itertools import combinations, pairwise
from typing import NamedTuple

from settled.aggregate.pooled_point import Row
from settled.plan.chunk import Point
from settled.plan.sweep import Sweep
from settled.statistics.bisection import Side, first_bracket
from settled.statistics.interval import Estimate
from settled.statistics.moments import Sums
from settled.statistics.warnings import RowWarning


class _Seen(NamedTuple):
    estimate: Estimate  # at the z that decides a side
    side: Side
    warnings: list[RowWarning]


class Solution(NamedTuple):
    value: float
    low: float
    high: float
    status: str
    warnings: list[RowWarning]


class Solutions:
    def __init__(self, sweep: Sweep) -> None:
        assert sweep.config.solve
        self._setup, self._solve, self._starts = sweep.setup, sweep.config.solve, sweep.crossings
        self._grid = sweep.setup.solve_grid
        self._lines: dict[str, dict[float, _Seen]] = {self._line(s): {} for s in self._starts}

    def add(self, point: Point, sums: Sums, rows: list[Row]) -> None:
        """A merged sweep's point counts too, if it lies on one of the lines."""
        line, value = self._lines.get(self._line(point)), point.values[self._grid.name]
        assert isinstance(value, int | float)
        if line is not None and self._grid.low <= value <= self._grid.high:
            (row,) = (row for row in rows if row.estimate.name == self._solve.output)
            capped = row.status in ("undecided", "max_samples")
            estimate, threshold = self._setup.crossing_estimate(point, sums, capped)
            doubts = [w for w in estimate.remarks if w.kind == "not mixed"]
            line[value] = _Seen(estimate, Side.of(estimate, threshold), row.warnings + doubts)

    def found(self) -> list[tuple[Point, Solution]]:
        """With the lower end of each crossing."""
        return [(start, self._solution(self._lines[self._line(start)])) for start in self._starts]

    def _line(self, point: Point) -> str:
        return json.dumps(point.values | {self._grid.name: None})

    def _solution(self, line: dict[float, _Seen]) -> Solution:
        grid, solve = self._grid, self._solve
        sure = {value: seen.side.sign for value, seen in line.items() if seen.side.sure}
        found = first_bracket(sure)
        if not found and {grid.low, grid.high} <= sure.keys():
            warning = self._no_crossing(line[grid.low], line[grid.high])
            return Solution(math.nan, math.nan, math.nan, "no_crossing", [warning])
        if not found:
            text = (
                f"`{solve.output}` cannot be told from {solve.equals:g} at an end; widen "
                "`solve.between`, or raise `stop.max_samples`"
            )
            ends = [
                w for end in (grid.low, grid.high) if end not in sure for w in line[end].warnings
            ]
            warnings = [RowWarning("cap reached", text), *dict.fromkeys(ends)]
            return Solution(math.nan, math.nan, math.nan, "max_samples", warnings)
        low, high = found
        value = self._interpolated({x: line[x].estimate.mean for x in line if low <= x <= high})
        warnings = list(dict.fromkeys([*line[low].warnings, *line[high].warnings]))
        warnings += self._disorder(line, rises=sure[high] > 0)
        if not (solved := grid.is_narrow(low, high)):
            warnings.append(self._too_wide(line))
        if grid.parameter.is_integer:
            low += 1
            value = max(math.ceil(value), low)
        elif solved:
            value = min(max(value, high - grid.tolerance), low + grid.tolerance)
        return Solution(value, low, high, "solved" if solved else "max_samples", warnings)

    def _no_crossing(self, first: _Seen, last: _Seen) -> RowWarning:
        grid, solve = self._grid, self._solve
        text = f"`{solve.output}` is {'above' if first.side.sign > 0 else 'below'} {solve.equals:g}"
        away = (last.estimate.mean - first.estimate.mean) * first.side.sign
        if abs(away) <= first.estimate.half_width + last.estimate.half_width:
            return RowWarning("no crossing", f"{text} at both ends; widen `solve.between`")
        end = f"already at {grid.name} = {grid.low:g}, so any crossing lies below that"
        if away < 0:
            end = f"still at {grid.name} = {grid.high:g}, so any crossing lies above that"
        return RowWarning("no crossing", f"{text} {end}, unless the curve turns within the range")

    def _too_wide(self, line: dict[float, _Seen]) -> RowWarning:
        solve = self._solve
        exact = (solve.equals, 0)
        if flat := [x for x, (e, _, _) in line.items() if (e.mean, e.half_width) == exact]:
            text = (
                f"`{solve.output}` is exactly {solve.equals:g} from {min(flat):g} to "
                f"{max(flat):g}; to find an end of that stretch, ask for a value just beside it"
            )
            return RowWarning("flat", text)
        text = "the interval is wider than the tolerance; raise `stop.max_samples`"
        return RowWarning("cap reached", text)

    def _interpolated(self, means: dict[float, float]) -> float:
        known = sorted((x, m - self._solve.equals) for x, m in means.items() if math.isfinite(m))
        return next(
            a + (b - a) * before / (before - after)
            for (a, before), (b, after) in pairwise(known)
            if before and (not after or (before > 0) != (after > 0))
        )

    def _disorder(self, line: dict[float, _Seen], rises: bool) -> list[RowWarning]:
        trusted = sorted((x, seen.estimate) for x, seen in line.items() if seen.estimate.trusted)
        for (a, first), (b, second) in combinations(trusted, 2):
            against = (first.mean - second.mean) * (1 if rises else -1)
            if against > first.half_width + second.half_width:
                text = (
                    f"`{self._solve.output}` {'falls' if rises else 'rises'} from {a:g} to {b:g}, "
                    "so this may be a pole, or one of several crossings"
                )
                return [RowWarning("not monotone", text)]
        return []
