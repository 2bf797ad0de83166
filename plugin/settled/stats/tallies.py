"""The bins that a model adds to by itself. Their errors come from the seeds' spread."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import MAX_TALLY_RANK
from settled.spec.declaration.shape import Shape
from settled.spec.declaration.tail_bins import Floats
from settled.stats.bins import BinnedStatistic, Bins, added, as_floats
from settled.stats.failures import FAILURES
from settled.stats.report import Reading, Rows, Table, columns
from settled.stats.row_warning import RowWarning
from settled.stats.state import State
from settled.stats.statistic import Imprint, Statistic, Sums

AXES = [f"axis{axis}" for axis in range(MAX_TALLY_RANK)]
MEASURES = ("mean", "stderr", "ci_low", "ci_high")
_ROUNDING = 1e-15
_BINS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class PooledBins:
    total: Bins
    samples: int  # without those that were skipped
    seeds: int = 1
    scatter: Floats | None = None  # of several seeds' means about theirs, weighted by count

    def __add__(self, other: "PooledBins") -> "PooledBins":
        """Chan's update."""
        if not (self.samples and other.samples):
            return self if self.samples else other
        samples = self.samples + other.samples
        difference = other.mean(slice(None)) - self.mean(slice(None))
        scatter = difference**2 * (self.samples * other.samples / samples)
        for earlier in (self.scatter, other.scatter):
            if earlier is not None:
                scatter += earlier
        total = added(self.total, other.total)
        return PooledBins(total, samples, self.seeds + other.seeds, scatter)

    def mean(self, part: slice) -> Floats:
        return as_floats(self.total[part]) / (self.samples or np.nan)

    def errors(self, part: slice, confidence: float) -> tuple[Floats, Floats]:
        """The standard error, and Student's half-width. There is none where the seeds agree."""
        from scipy.special import stdtrit  # slow to import, and only tallies need it

        assert self.scatter is not None
        stderr = np.sqrt(self.scatter[part] / (float(self.samples) * (self.seeds - 1)))
        mean = np.abs(self.mean(part))
        # A bin with few hits understates its own error. As in Wilson's interval, the guard is for
        # an unseen one, of the size that the variance over the mean suggests.
        rarity = np.divide(stderr, mean, out=np.ones_like(mean), where=mean > stderr)
        plain, guard = stdtrit(self.seeds - 1, 0.5 + confidence / 2) * stderr, stderr * rarity
        return stderr, np.where(stderr > _ROUNDING * mean, guard + np.hypot(guard, plain), np.nan)


def _table(rank: int) -> Table:
    axes = " ".join(["bin", *AXES[:rank]])
    own = columns(string="name", int64=axes, float64=" ".join(MEASURES))
    return Table("tallies", own, is_folder=True)


class Tallies(BinnedStatistic[PooledBins]):
    name = "tallies"
    tables = (_table(MAX_TALLY_RANK),)

    def applies_to(self, declaration: Declaration) -> bool:
        return bool(declaration.tallies)

    def stretch(self, shape: Shape) -> slice:
        return shape.tally_bins

    def read(self, shape: Shape, state: State) -> PooledBins:
        skipped = FAILURES.read(shape, state).in_run(0)
        return PooledBins(state[self.bins_array], state.count - skipped)

    def merge(self, first: PooledBins, second: PooledBins) -> PooledBins:
        return first + second

    def imprint(self, value: PooledBins, state: State, into: Imprint) -> None:
        into.add_bins(value.total)

    def tables_of(self, declaration: Declaration) -> tuple[Table, ...]:
        return (_table(max((len(t.shape) for t in declaration.tallies.values()), default=0)),)

    def report(self, value: PooledBins, sums: Sums, point: Reading) -> Iterator[Rows]:
        for tally in point.shape.tallies:
            for first in range(0, tally.size, _BINS_AT_ONCE):
                flat = np.arange(first, min(first + _BINS_AT_ONCE, tally.size))
                start = tally.first_bin - point.shape.tally_bins.start + first
                part = slice(start, start + len(flat))
                mean = value.mean(part) * tally.resolution
                found: dict[str, object] = {"name": tally.name, "bin": flat, "mean": mean}
                found.update(zip(AXES, np.unravel_index(flat, tally.extents), strict=False))
                if point.random and value.seeds > 1:
                    stderr, half = value.errors(part, point.confidence)
                    stderr, half = stderr * tally.resolution, half * tally.resolution
                    found |= {"stderr": stderr, "ci_low": mean - half, "ci_high": mean + half}
                yield Rows("tallies", len(flat), found)


class CoarseWeights(Statistic[int]):
    """How many of the tallies' weights rounding has changed by more than 0.1%."""

    name = "tallies"

    def applies_to(self, declaration: Declaration) -> bool:
        return bool(declaration.tallies)

    def read(self, shape: Shape, state: State) -> int:
        return int(state[self.array("coarse_weights")])

    def merge(self, first: int, second: int) -> int:
        return first + second

    def warnings(self, value: int, shape: Shape) -> Iterator[RowWarning]:
        if value:
            names = [f"the tally `{tally.name}`" for tally in shape.tallies]
            text = (
                f"{value} weights were too small for the resolution, and changed by more "
                f"than 0.1%; lower the `resolution` of {' or '.join(names)}"
            )
            yield RowWarning("coarse tally", text)


TALLIES, COARSE_WEIGHTS = Tallies(), CoarseWeights()
