"""Tallies' 128-bit bins: exact sums over seeds, and errors from the seeds' spread."""

import numpy as np
from numpy.typing import NDArray

Bins = NDArray[np.uint64]  # a row for each bin: its low word, then its high word

_ROUNDING = 1e-15


def add_bins(total: Bins, more: Bins) -> None:
    total += more
    total[:, 1] += total[:, 0] < more[:, 0]


def as_floats(bins: Bins) -> NDArray[np.float64]:
    # With the low word signed, a small negative sum is not the difference of two huge numbers.
    low = bins[:, 0].view(np.int64)
    return np.asarray((bins[:, 1].view(np.int64) + (low < 0)) * 2.0**64 + low)


class PooledBins:
    def __init__(self, first: Bins, samples: int) -> None:
        self.total, self.samples, self.seeds = first, samples, 1
        self._scatter: NDArray[np.float64] | None = None

    def add(self, more: Bins, samples: int) -> None:
        if self._scatter is None:
            self.total, self._scatter = self.total.copy(), np.zeros(len(more))
        # Chan's update of the count-weighted sum of squares about the mean.
        difference = as_floats(more) / samples - as_floats(self.total) / self.samples
        self._scatter += difference**2 * (self.samples * samples / (self.samples + samples))
        add_bins(self.total, more)
        self.samples += samples
        self.seeds += 1

    def mean(self, part: slice) -> NDArray[np.float64]:
        return as_floats(self.total[part]) / self.samples

    def stderr(self, part: slice) -> NDArray[np.float64]:
        if self._scatter is None:
            return np.full(len(self.total[part]), np.nan)
        return np.sqrt(self._scatter[part] / (float(self.samples) * (self.seeds - 1)))

    def half_width(self, part: slice, confidence: float) -> NDArray[np.float64]:
        """Student's interval over the seeds. There is none where they all agree."""
        stderr = self.stderr(part)
        if self.seeds == 1:
            return stderr
        from scipy.special import stdtrit  # slow to import, and only tallies need it

        mean = np.abs(self.mean(part))
        # A bin with few hits understates its own error. As in Wilson's interval, the guard is for
        # an unseen one, of the size that the variance over the mean suggests.
        rarity = np.divide(stderr, mean, out=np.ones_like(mean), where=mean > stderr)
        plain, guard = stdtrit(self.seeds - 1, 0.5 + confidence / 2) * stderr, stderr * rarity
        return np.where(stderr > _ROUNDING * mean, guard + np.hypot(guard, plain), np.nan)
