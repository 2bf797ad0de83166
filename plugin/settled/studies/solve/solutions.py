"""Where a crossing lies, from the findings along its line."""

import math
from functools import partial
from typing import NamedTuple

from settled.spec.config.schema import Solve
from settled.spec.points.chunk import Point
from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.trust import DOUBTFUL, distrusts
from settled.stats.row_warning import RowWarning
from settled.studies.solve.bisection import Side, first_bracket, interpolated, within_reach
from settled.studies.solve.grid import SolveGrid
from settled.studies.study import Finding, Solution


class _Seen(NamedTuple):
    estimate: Estimate  # at the z that decides a side
    side: Side
    warnings: list[RowWarning]


def _turn(outwards: list[_Seen]) -> int | None:
    """Which of these points, from a bracket's end on, is the last before the curve turns back."""
    heights = [outwards[0].side.sign * seen.side.distance for seen in outwards]
    widths = [seen.estimate.half_width for seen in outwards]
    for later, height in enumerate(heights):
        if any(heights[i] - height > widths[i] + widths[later] for i in range(later)):
            return max(range(later), key=heights.__getitem__)
    return None


class Line:
    def __init__(self, solve: Solve, grid: SolveGrid, start: Point, found: list[Finding]) -> None:
        """A merged sweep's point counts too, if it lies within the range."""
        self._solve, self._grid, self._start = solve, grid, start
        self._seen: dict[float, _Seen] = {}
        for point, estimate, _, warnings in found:
            value = point.values[grid.name]
            assert isinstance(value, int | float)
            if grid.low <= value <= grid.high:
                self._seen[value] = _Seen(estimate, Side.of(estimate, solve.equals), warnings)

    def solution(self) -> Solution:
        grid, solve, line = self._grid, self._solve, self._seen
        row = partial(Solution, self._start, grid.name)
        sure = {value: seen.side.sign for value, seen in line.items() if seen.side.sure}
        found = first_bracket(sure)
        if not found and {grid.low, grid.high} <= sure.keys():
            first, last = line[grid.low], line[grid.high]
            doubts = dict.fromkeys(w for w in first.warnings + last.warnings if distrusts([w]))
            warnings = [self._no_crossing(first, last), *doubts]
            return row(math.nan, math.nan, math.nan, "no_crossing", warnings)
        if not found:
            text = (
                f"`{solve.output}` cannot be told from {solve.equals:g} at an end; widen "
                "`solve.between`, or raise `stop.max_samples`"
            )
            ends = [
                w for end in (grid.low, grid.high) if end not in sure for w in line[end].warnings
            ]
            warnings = [RowWarning("cap reached", text), *dict.fromkeys(ends)]
            return row(math.nan, math.nan, math.nan, "max_samples", warnings)
        low, high = found
        value = interpolated({x: seen.side.distance for x, seen in line.items()}, low, high)
        warnings = list(dict.fromkeys([*line[low].warnings, *line[high].warnings]))
        warnings += self._disorder(low, high)
        if not (solved := grid.is_narrow(low, high)):
            warnings.append(self._too_wide())
        if grid.parameter.is_integer:
            low += 1
            value = max(math.ceil(value), low)
        elif solved:
            value = within_reach(value, low, high, grid.tolerance)
        status = DOUBTFUL if distrusts(warnings) else "solved"
        return row(value, low, high, status if solved else "max_samples", warnings)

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

    def _too_wide(self) -> RowWarning:
        solve, line = self._solve, self._seen
        exact = (solve.equals, 0)
        if flat := [x for x, (e, _, _) in line.items() if (e.mean, e.half_width) == exact]:
            text = (
                f"`{solve.output}` is exactly {solve.equals:g} from {min(flat):g} to "
                f"{max(flat):g}; to find an end of that stretch, ask for a value just beside it"
            )
            return RowWarning("flat", text)
        text = "the interval is wider than the tolerance; raise `stop.max_samples`"
        return RowWarning("cap reached", text)

    def _disorder(self, low: float, high: float) -> list[RowWarning]:
        solve, line = self._solve, self._seen
        trusted = sorted(x for x, seen in line.items() if seen.estimate.trusted)
        sides = [x for x in trusted[::-1] if x <= low], [x for x in trusted if x >= high]
        turns = [_turn([line[x] for x in side]) for side in sides]
        if turns == [None, None]:
            return []
        if turns == [0, 0]:
            text = (
                f"`{solve.output}` moves away from {solve.equals:g} on both sides as it nears the "
                "answer, so that is a pole or a jump, where it changes sides without crossing"
            )
            return [RowWarning("not monotone", text)]
        pairs = list(zip(sides, turns, strict=True))
        places = " and ".join(f"{side[turn]:g}" for side, turn in pairs if turn is not None)
        # The true turn may lie on either side of the point that showed it.
        first, last = (side[-1 if turn is None else max(turn - 1, 0)] for side, turn in pairs)
        text = (
            f"`{solve.output}` turns near {self._grid.name} = {places}; this crossing holds, but "
            f"there may be others beyond the turn. To ask for this one alone, set "
            f"`solve.between` to [{first:.15g}, {last:.15g}]"
        )
        return [RowWarning("not monotone", text)]
