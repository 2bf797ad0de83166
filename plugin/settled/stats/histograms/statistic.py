"""Each histogram's counts and exact sums of weights, and the two tables that they give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import HistogramSlots, Shape
from settled.stats.bins import BinnedStatistic, Bins, added
from settled.stats.estimates.interval import estimate_component
from settled.stats.estimates.noise import noise_of, noise_of_bins
from settled.stats.estimates.replicate_warnings import binned_warnings, widening
from settled.stats.estimates.warnings import weight_warnings
from settled.stats.exact import Exact, read_exact_sums
from settled.stats.histograms import poor_weights
from settled.stats.histograms.distribution import Distribution
from settled.stats.moments import MOMENTS, Moments
from settled.stats.report import Reading, Remarks, Rows, Table, columns
from settled.stats.row_warning import RowWarning, joined
from settled.stats.state import State
from settled.stats.statistic import Imprint, Sums

_OF_A_BIN = columns(string="name", int64="bin", float64="low high")
_OF_A_BIN |= columns(int64="count", float64="mean stderr", string="warnings")
_OF_A_QUANTILE = columns(string="name", float64="probability value ci_low ci_high")
_OF_A_QUANTILE |= columns(string="warnings")


class Slots(NamedTuple):
    """Of all the histograms in turn."""

    counts: Bins
    weights: list[Exact]  # the sums of the weights and of their squares, by turns

    def distribution(self, own: HistogramSlots, moments: Moments, widening: float) -> Distribution:
        size = own.histogram.bins + 2
        counts = self.counts[own.first_bin : own.first_bin + size, 0]
        weights = squares = counts.astype(float)
        if (first := own.first_weighted) is not None:
            rounded = np.array([each.over(1) for each in self.weights[2 * first :][: 2 * size]])
            weights, squares = rounded[0::2], rounded[1::2]
        extremes = moments.lowest[0], moments.highest[0]
        return Distribution(
            own.histogram, moments.count or np.nan, counts, weights, squares, *extremes, widening
        )


class Histograms(BinnedStatistic[Slots]):
    name, bins_part = "histograms", "counts"
    tables = (Table("histograms", _OF_A_BIN), Table("quantiles", _OF_A_QUANTILE, repeats=True))

    def applies_to(self, declaration: Declaration) -> bool:
        return any(output.histogram for output in declaration.outputs.values())

    def stretch(self, shape: Shape) -> slice:
        return slice(0, shape.tally_bins.start)

    def read(self, shape: Shape, state: State) -> Slots:
        weights = read_exact_sums(state[self.array("weights")]) if shape.weighted_bin_count else []
        return Slots(state[self.bins_array], weights)

    def merge(self, first: Slots, second: Slots) -> Slots:
        weights = [a + b for a, b in zip(first.weights, second.weights, strict=True)]
        return Slots(added(first.counts, second.counts), weights)

    def imprint(self, value: Slots, state: State, into: Imprint) -> None:
        into.exact_sums += map(str, value.weights)
        into.add_bins(value.counts)

    def report(self, value: Slots, sums: Sums, point: Reading) -> Iterator[Rows | Remarks]:
        for own in point.shape.histograms:
            noise = noise_of_bins(sums, number := point.shape.first_component[own.name])
            found = value.distribution(own, sums[MOMENTS][number], widening(noise))
            remarks = list(binned_warnings(sums, noise))
            yield _bin_rows(own.name, found, remarks)
            levels = {level: found.quantile(level, point.z) for level in own.histogram.quantiles}
            doubts = _weight_warnings(own.histogram.weight, sums, point) if levels else []
            rows = []
            for level, quantile in levels.items():
                text = joined(poor_weights.quantile_warnings(found, quantile) + doubts + remarks)
                rows.append((own.name, level, *quantile[:3], text))
            yield Rows.of("quantiles", _OF_A_QUANTILE, rows)
            yield Remarks(own.name, poor_weights.output_warnings(found, levels) + doubts)


def _bin_rows(name: str, found: Distribution, remarks: list[RowWarning]) -> Rows:
    edges, size, poor = found.edges, len(found.counts), poor_weights.poor_bins(found)
    texts = np.array([joined(remarks), joined([poor_weights.POOR_BIN, *remarks])], object)
    cells = {
        "name": name,
        "bin": np.arange(-1, size - 1),
        "low": edges[:-1],
        "high": edges[1:],
        "count": found.counts,
        "mean": found.weights / found.samples,
        "stderr": found.stderr(found.weights, found.squared_weights),
        "warnings": texts[poor.astype(int)] if poor.any() else texts[0],
    }
    return Rows("histograms", size, cells)


def _weight_warnings(name: str | None, sums: Sums, point: Reading) -> list[RowWarning]:
    if name is None:
        return []
    noise = noise_of(sums, number := point.shape.first_component[name])
    mean = estimate_component(name, None, sums[MOMENTS][number], None, point.z, noise)
    return weight_warnings(mean)


HISTOGRAMS = Histograms()
