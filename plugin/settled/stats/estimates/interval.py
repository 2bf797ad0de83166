"""The interval of an output's mean. interval.hpp has the same formulas, for the stop rule."""

import math
from dataclasses import dataclass

from settled.stats.estimates.few_hits import limits_of_mean
from settled.stats.moments import Moments
from settled.stats.replicates.scatter import Noise
from settled.stats.row_warning import RowWarning

Targets = dict[str, tuple[float, float]]  # rtol and atol, by output or derived quantity

FEWEST_NONZERO = 16
SURE_SIGMAS = 4.75  # one false alarm in a million rows
LEAST_SPREAD = 1e-70  # fourth powers underflow below this


@dataclass(slots=True)
class Estimate:
    name: str
    index: int | None
    mean: float
    stderr: float
    half_width: float  # NaN where there is no interval
    std: float
    trusted: bool  # enough has been seen for the half-width to mean something
    bounds: tuple[float, float] | None = None
    moments: Moments | None = None  # a derived quantity has none
    inputs: tuple["Estimate", ...] = ()  # of a derived quantity
    bends: bool = False  # too much for a first-order interval
    tail_warnings: tuple[RowWarning, ...] | None = None  # only a quantile or a tail mean has them
    noise: Noise | None = None  # of an output whose samples are not independent
    remarks: tuple[RowWarning, ...] = ()  # about how it was estimated
    limits: tuple[float, float] | None = None  # ends from few hits, which may cut the interval
    guesses_bounds: bool = False  # it is taken for a bool, having been only 0 or only 1

    @property
    def label(self) -> str:
        return self.name if self.index is None else f"{self.name}[{self.index}]"

    @property
    def r_hat(self) -> float | None:
        return self.noise.r_hat if self.noise else None

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.bounds or (-math.inf, math.inf)
        if self.half_width == 0:
            return self.mean, self.mean
        if self.limits:
            low, high = max(low, self.limits[0]), min(high, self.limits[1])
        # Rounded outwards: a half-width below the mean's last digit must not vanish.
        return (
            max(math.nextafter(self.mean - self.half_width, -math.inf), low),
            min(math.nextafter(self.mean + self.half_width, math.inf), high),
        )

    def excess(self, rtol: float, atol: float) -> float:
        """Half-width over tolerance; infinite while that cannot be judged."""
        tolerance = max(atol, rtol * abs(self.mean))
        if self.trusted and self.half_width == 0:
            return 0.0
        usable = self.trusted and tolerance > 0 and math.isfinite(self.half_width)
        return self.half_width / tolerance if usable else math.inf

    def growth_to(self, half_width: float, z: float) -> float:
        """The factor on the samples that would give this half-width."""
        excess, noise = self.half_width / half_width, z * self.stderr / self.half_width
        if noise > 0.5:
            return excess * excess
        # Most of it is a guard or a bend, and those shrink as 1 / n.
        return excess * (1 + noise * noise * (excess - 1))


def underflows(moments: Moments) -> bool:
    return 0 < moments.highest[0] - moments.lowest[0] < LEAST_SPREAD


def _unseen_jump(m2: float, m4: float, tail: float) -> float:
    """With Sobol points, a replicate's error can come mostly from its one most extreme sample.

    A long `tail` on one side then skews it. That counts as far as it carries the fourth moment,
    with a factor that is fitted to lognormal laws.
    """
    return max(math.sqrt(m4 / m2), 1.5 * tail * (tail / m4**0.25) if m4 else 0)


def estimate_component(
    name: str,
    index: int | None,
    moments: Moments,
    bounds: tuple[float, float] | None,
    z: float,
    noise: Noise | None = None,
) -> Estimate:
    """Wilson's interval, with the range (or a stand-in for it) as the size of an unseen jump."""
    n, (m2, _, m4) = moments.count, moments.central
    measurable = n > 1 and not underflows(moments) and (bounds is not None or m2 > 0)
    stderr = half_width = math.nan
    if measurable:
        own = noise or Noise(m2 / (n * (n - 1)))
        jump = bounds[1] - bounds[0] if bounds else _unseen_jump(m2, m4, own.lopsidedness)
        guard, stderr = z * z * jump / (2 * n) * own.jumps, math.sqrt(own.variance)
        half_width = guard + math.hypot(guard, z * stderr)
    trusted = measurable and (bounds is not None or moments.nonzero >= FEWEST_NONZERO)
    trusted &= not (noise and noise.unmixed)
    return Estimate(
        name,
        index,
        moments.mean,
        stderr,
        half_width,
        moments.std,
        trusted,
        bounds,
        moments,
        noise=noise,
        limits=None if noise and noise.unmixed else limits_of_mean(moments, bounds, stderr, z),
    )
