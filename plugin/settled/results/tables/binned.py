"""One point's histograms, quantiles and tallies, pooled over its seeds."""

import numpy as np
import pyarrow as pa

from settled.results.tables.chunk_result import ChunkResult
from settled.results.tables.ordered_rows import OrderedRows
from settled.results.tables.writers import BATCH_ROWS, Dataset
from settled.spec.declaration.shape import HistogramSlots, Shape
from settled.stats.bins import Bins, PooledBins
from settled.stats.estimates.interval import estimate_component
from settled.stats.estimates.replicate_warnings import binned_warnings, widening
from settled.stats.estimates.weights import weight_warnings
from settled.stats.histograms import poor_weights
from settled.stats.histograms.distribution import Distribution
from settled.stats.moments import Sums
from settled.stats.replicates.scatter import Noise
from settled.stats.row_warning import RowWarning, joined


class BinnedPoint:
    def __init__(self, number: int, shape: Shape, first: ChunkResult, bins: Bins) -> None:
        self._number, self._shape = number, shape
        self._bins = PooledBins(bins, first.samples)
        self._weighted = first.weighted_bins
        self._random = first.experiment.domain.random

    def add(self, result: ChunkResult, bins: Bins) -> None:
        self._bins.add(bins, result.samples)
        self._weighted = [a + b for a, b in zip(self._weighted, result.weighted_bins, strict=True)]

    def write_histograms(
        self, histograms: OrderedRows, quantiles: OrderedRows, sums: Sums, z: float
    ) -> dict[str, list[RowWarning]]:
        """Gives the warnings for each output's row of the summary."""
        warnings = {}
        for slots in self._shape.histograms:
            found = self._distribution(slots, sums)
            edges, size = found.edges, len(found.counts)
            poor = poor_weights.poor_bins(found).astype(int)
            remarks = list(binned_warnings(sums, self._noise(slots.name, sums)))
            histograms.add_columns(
                np.full(size, self._number),
                pa.repeat(slots.name, size),
                np.arange(-1, size - 1),
                edges[:-1],
                edges[1:],
                found.counts,
                found.weights / found.samples,
                found.stderr(found.weights, found.squared_weights),
                pa.array([joined(remarks), joined([poor_weights.POOR_BIN, *remarks])]).take(poor),
            )
            levels = {level: found.quantile(level, z) for level in slots.histogram.quantiles}
            doubts = self._weight_warnings(slots, sums, z) if levels else []
            for level, quantile in levels.items():
                text = joined(poor_weights.quantile_warnings(found, quantile) + doubts + remarks)
                quantiles.add(self._number, slots.name, level, *quantile[:3], text)
            warnings[slots.name] = poor_weights.output_warnings(found, levels) + doubts
        return warnings

    def write_tallies(self, dataset: Dataset, confidence: float) -> None:
        rank = max((len(tally.extents) for tally in self._shape.tallies), default=0)
        for tally in self._shape.tallies:
            for first in range(0, tally.size, BATCH_ROWS):
                flat = np.arange(first, min(first + BATCH_ROWS, tally.size))
                part = slice(tally.first_bin + first, tally.first_bin + first + len(flat))
                mean = self._bins.mean(part) * tally.resolution
                errors = [pa.nulls(len(flat), pa.float64())] * 3
                if self._random and self._bins.seeds > 1:
                    stderr = self._bins.stderr(part) * tally.resolution
                    half_width = self._bins.half_width(part, confidence) * tally.resolution
                    columns = (stderr, mean - half_width, mean + half_width)
                    errors = [pa.array(column, from_pandas=True) for column in columns]
                dataset.add(
                    [
                        np.full(len(flat), self._number),
                        pa.repeat(tally.name, len(flat)),
                        flat,
                        *np.unravel_index(flat, tally.extents),
                        *[pa.nulls(len(flat), pa.int64())] * (rank - len(tally.extents)),
                        mean,
                        *errors,
                    ]
                )

    def _weight_warnings(self, slots: HistogramSlots, sums: Sums, z: float) -> list[RowWarning]:
        if (name := slots.histogram.weight) is None:
            return []
        moments = sums.components[self._shape.first_component[name]]
        noise = sums.noise(self._shape.first_component[name])
        return weight_warnings(estimate_component(name, None, moments, None, z, noise))

    def _noise(self, name: str, sums: Sums) -> Noise | None:
        return sums.noise_of_bins(self._shape.first_component[name])

    def _distribution(self, slots: HistogramSlots, sums: Sums) -> Distribution:
        size = slots.histogram.bins + 2
        counts = self._bins.total[slots.first_bin : slots.first_bin + size, 0]
        weights = squares = counts.astype(float)
        if (first := slots.first_weighted) is not None:
            rounded = np.array(
                [total.over(1) for total in self._weighted[2 * first : 2 * (first + size)]]
            )
            weights, squares = rounded[0::2], rounded[1::2]
        moments = sums.components[self._shape.first_component[slots.name]]
        return Distribution(
            slots.histogram,
            sums.count,
            counts,
            weights,
            squares,
            moments.lowest[0],
            moments.highest[0],
            widening(self._noise(slots.name, sums)),
        )
