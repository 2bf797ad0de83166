"""The interval of a function of several means. derived.hpp has the same formulas."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from settled.spec.declaration.expression import LEAVES, Expression, Step, apply, is_binary
from settled.stats.covariances import central_product
from settled.stats.estimates.controls import coefficients, control_warnings
from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.noise import doubt_of_mixing, noise_product
from settled.stats.estimates.replicate_warnings import unmixed_warnings
from settled.stats.estimates.small_steps import small_step_warnings
from settled.stats.moments import MOMENTS
from settled.stats.replicates.statistic import scatter_of
from settled.stats.statistic import Sums

# The share of the first-order half-width by which the function may overshoot it: at the interval's
# own ends, and anywhere in the inputs' intervals. A bend across the gradient does less harm.
_BEND_AT_ENDS = 0.15
_BEND_ANYWHERE = 0.75
_LEAST_NOISE = 1e-4  # of the half-width; a standard error below that may be only rounding


Products = Mapping[tuple[str, str], float]


class Linearised(NamedTuple):
    slopes: dict[str, float]
    std: float
    stderr: float
    half_width: float


@dataclass(frozen=True)
class Means:
    """What is known of an expression's inputs, by name."""

    inputs: Mapping[str, Estimate]
    count: int  # of the input that the fewest samples have
    products: Products  # sums about the means, as if each input had that count
    noises: Products  # the means' covariances, times n (n - 1); the same for independent samples
    values: Mapping[str, Any]  # the means, the parameters and the controls' coefficients
    z: float

    def linearise(self, expression: Expression) -> Linearised:
        """The delta method, plus each input's guard against unseen jumps."""
        slopes = {name: expression.evaluate(self.values, name)[1] for name in expression.inputs}
        std = self._deviation(slopes, self.products)
        noise = std if self.noises is self.products else self._deviation(slopes, self.noises)
        stderr = noise / math.sqrt(self.count)
        guards = sum(
            abs(slope) * (self.inputs[name].half_width - self.z * self.inputs[name].stderr)
            for name, slope in slopes.items()
        )
        return Linearised(slopes, std, stderr, self.z * stderr + guards)

    def _deviation(self, slopes: Mapping[str, float], products: Products) -> float:
        spread = sum(slopes[a] * products[a, b] * slopes[b] for a in slopes for b in slopes)
        return math.sqrt(max(spread, 0.0) / (self.count - 1)) if self.count > 1 else math.nan

    def pull(self, name: str, slopes: Mapping[str, float]) -> float:
        """The covariance of one mean with a linear function of them all."""
        total = sum(self.noises[name, other] * slope for other, slope in slopes.items())
        return total / (self.count * (self.count - 1))


class _Part(NamedTuple):
    """A subexpression, over the inputs' intervals."""

    first_step: int
    value: float
    reach: float  # it stays this near to its value,
    bend: float  # and this near to its own tangent


def _scaled(slope: float, size: float) -> float:
    return size and abs(slope) * size


def _over_corners(op: str, a: _Part, b: _Part, slopes: tuple[float, float]) -> tuple[float, float]:
    """The reach and the bend of one operation. They are infinite if it has a pole in between."""
    whole_power = op == "power" and not b.reach and float(b.value).is_integer()
    if (op == "divide" and abs(b.value) <= b.reach) or (
        op == "power" and b.value < b.reach and abs(a.value) <= a.reach
    ):
        return math.inf, math.inf
    # The true argument is one at which the function has a value.
    only_positive = op in ("sqrt", "log", "power") and not whole_power
    centre = apply(op, (a.value, 0), (b.value, 0))[0]
    reach = bend = 0.0
    for da in (-min(a.reach, a.value) if only_positive else -a.reach, a.reach):
        for db in (-b.reach, b.reach):
            change = apply(op, (a.value + da, 0), (b.value + db, 0))[0] - centre
            off = change - (da and slopes[0] * da) - (db and slopes[1] * db)
            if not math.isfinite(off):
                return math.inf, math.inf
            reach, bend = max(reach, abs(change)), max(bend, abs(off))
    return reach, bend


def _reach(steps: tuple[Step, ...], means: Means, line: Linearised) -> float:
    """A bound on how far the function moves within its inputs' intervals: a Taylor model."""

    def first_order(first: int, end: int) -> float:
        is_whole = end - first == len(steps)
        return (line if is_whole else means.linearise(Expression(steps[first:end]))).half_width

    def tightened(part: _Part, end: int) -> _Part:
        """Intervals alone do not see that correlated errors cancel, as in a paired difference."""
        if not part.reach:
            return part
        return part._replace(reach=min(part.reach, first_order(part.first_step, end) + part.bend))

    stack: list[_Part] = []
    for at, (op, operand) in enumerate(steps):
        if op in LEAVES:
            value = float(operand) if op == "constant" else means.values[str(operand)]
            reach = means.inputs[str(operand)].half_width if op == "mean" else 0.0
            stack.append(_Part(at, value, reach, 0.0))
            continue
        b = stack.pop() if is_binary(op) else _Part(at, 0.0, 0.0, 0.0)
        a = stack.pop()
        value, by_a = apply(op, (a.value, 1), (b.value, 0))
        by_b = apply(op, (a.value, 0), (b.value, 1))[1]
        carried = _scaled(by_a, a.bend) + _scaled(by_b, b.bend)
        straight = (
            op in ("add", "subtract")
            or (op == "multiply" and not a.reach)
            or (not b.reach and (op in ("multiply", "divide") or not a.reach))
        )
        if straight:
            reach, bend = _scaled(by_a, a.reach) + _scaled(by_b, b.reach), 0.0
        else:
            a, b = tightened(a, b.first_step), tightened(b, at)
            reach, bend = _over_corners(op, a, b, (by_a, by_b))
        if not (math.isfinite(value) and math.isfinite(reach)):
            return math.inf
        if op == "divide" and not straight:
            # A ratio leaves its tangent in proportion to the tangent's own change.
            tangent = first_order(a.first_step, at + 1) + carried
            bend = min(bend, tangent * b.reach / (abs(b.value) - b.reach))
        stack.append(_Part(a.first_step, value, reach, bend + carried))
    return tightened(stack[0], len(steps)).reach


def _is_straight_at_ends(expression: Expression, means: Means, line: Linearised) -> bool:
    """Where the means lie if the quantity is at either end of its first-order interval."""
    if not line.stderr > _LEAST_NOISE * line.half_width:
        return False
    centre = expression.evaluate(means.values)[0]
    allowed = means.z * line.stderr + _BEND_AT_ENDS * line.half_width
    for scale in (-means.z / line.stderr, means.z / line.stderr):
        moved = {n: means.values[n] + scale * means.pull(n, line.slopes) for n in line.slopes}
        if not abs(expression.evaluate({**means.values, **moved})[0] - centre) <= allowed:
            return False
    return True


def _half_width(expression: Expression, means: Means, line: Linearised) -> float:
    """The first-order one where that serves. Otherwise a bound, or NaN if there is none."""
    if not math.isfinite(line.half_width):
        return math.nan
    if not any(own.half_width for own in means.inputs.values()):  # as an integer's quantile
        return 0.0
    reach = _reach(expression.steps, means, line)
    serves = reach <= (1 + _BEND_AT_ENDS) * line.half_width or (
        reach <= (1 + _BEND_ANYWHERE) * line.half_width
        and _is_straight_at_ends(expression, means, line)
    )
    # The overshoot counts twice. Such a width depends on the estimate, and so the stop rule
    # favours the estimates that happen to make it narrow.
    half_width = line.half_width if serves else 2 * reach - line.half_width
    return half_width if 0 < half_width < math.inf else math.nan


def to_count(count: int, own: int) -> float:
    """The factor on `own` samples' deviations that makes `count` of them give the same error."""
    return 1.0 if own <= count else math.sqrt(count * (count - 1) / (own * (own - 1)))


def means_of(
    expression: Expression,
    inputs: Mapping[int, Estimate],
    sums: Sums,
    params: Mapping[str, Any],
    z: float,
) -> Means:
    """`inputs` are by their number. Those after the components are tails."""
    counts = {number: own.moments.count for number, own in inputs.items() if own.moments}
    count = min(counts.values(), default=sums.count) or 1
    scales = {number: to_count(count, own) for number, own in counts.items()}

    def of_each_pair(product: Callable[[int, int], float]) -> Products:
        return {
            (first.name, second.name): product(a, b) * (scales[a] * scales[b])
            if a in scales and b in scales
            else 0.0
            for a, first in inputs.items()
            for b, second in inputs.items()
        }

    products = of_each_pair(partial(central_product, sums))
    noises = of_each_pair(partial(noise_product, sums)) if scatter_of(sums) else products
    values = {**params, **{own.name: own.mean for own in inputs.values()}}
    values |= coefficients(expression, products)
    # A tail's covariances are unknown, so all of its half-width counts as a guard.
    known = {own.name: own if own.moments else replace(own, stderr=0) for own in inputs.values()}
    return Means(known, count, products, noises, values, z)


def _is_of_no_concern(own: Estimate, slope: float, half_width: float) -> bool:
    """An output with bounds has a sound interval, so its warnings only tell why that is wide."""
    is_minor = abs(slope) * own.half_width <= half_width / 2
    return bool(own.bounds) and own.trusted and not own.remarks and is_minor


def _limits(expression: Expression, means: Means, line: Linearised) -> tuple[float, float] | None:
    """Where few hits cut an input's interval: a monotone function's values at the inputs' ends."""
    if not any(own.limits for own in means.inputs.values()):
        return None
    limits = []
    for end in (0, 1):
        corner = {n: means.inputs[n].interval[end ^ (s < 0)] for n, s in line.slopes.items()}
        for name, slope in line.slopes.items():
            value, there = expression.evaluate({**means.values, **corner}, name)
            if not (math.isfinite(value) and there * slope >= 0 and (slope or not there)):
                return None
        limits.append(value)
    centre = expression.evaluate(means.values)[0]
    return (limits[0], limits[1]) if limits[0] < centre < limits[1] else None


def estimate_function(
    name: str,
    expression: Expression,
    means: Means,
    line: Linearised,
    inputs: Mapping[str, Estimate],
) -> Estimate:
    """The row gets the warnings of those `inputs` that bear on it."""
    half_width = _half_width(expression, means, line)
    return Estimate(
        name,
        None,
        expression.evaluate(means.values)[0],
        half_width / means.z if expression.tails else line.stderr,
        half_width,
        math.nan if expression.tails else line.std,
        all(own.trusted for own in means.inputs.values()),
        inputs=tuple(
            own
            for each, own in inputs.items()
            if half_width != line.half_width
            or not _is_of_no_concern(own, line.slopes[each], half_width)
        ),
        bends=line.half_width > 0 and half_width != line.half_width,
        limits=_limits(expression, means, line) if half_width > 0 else None,
    )


def estimate_derived(
    name: str, expression: Expression, inputs: Mapping[int, Estimate], sums: Sums, means: Means
) -> Estimate:
    line, by_name = means.linearise(expression), {own.name: own for own in inputs.values()}
    found = estimate_function(name, expression, means, line, by_name)
    slopes = {a: line.slopes[own.name] for a, own in inputs.items() if a < len(sums[MOMENTS])}
    doubt = doubt_of_mixing(sums, slopes, line.std)
    wrong = control_warnings(expression, means.inputs, means.values, means.z, sums.count)
    found.trusted &= not doubt
    wide = small_step_warnings(found, inputs.values(), means.count, means.z)
    found.remarks = (*unmixed_warnings(doubt), *wrong, *wide)
    return found
