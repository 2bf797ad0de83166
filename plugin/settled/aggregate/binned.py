"""One point's histograms, quantiles and tallies, pooled over its seeds."""

import numpy as np
import pyarrow as pa

from settled.aggregate.chunk_result import ChunkResult
from settled.aggregate.writers import BATCH_ROWS, Dataset, Rows
from settled.modelling.shape import HistogramSlots, Shape
from settled.statistics.bins import Bins, PooledBins
from settled.statistics.histogram import Distribution
from settled.statistics.moments import Sums


class BinnedPoint:
    def __init__(self, number: int, shape: Shape, first: ChunkResult, bins: Bins) -> None:
        self._number, self._shape = number, shape
        self._bins = PooledBins(bins, first.samples)
        self._weighted = first.weighted_bins
        self._random = first.setup.domain.random

    def add(self, result: ChunkResult, bins: Bins) -> None:
        self._bins.add(bins, result.samples)
        self._weighted = [a + b for a, b in zip(self._weighted, result.weighted_bins, strict=True)]

    def write_histograms(self, histograms: Rows, quantiles: Rows, sums: Sums, z: float) -> None:
        for slots in self._shape.histograms:
            found = self._distribution(slots, sums)
            edges, errors = found.edges, found.stderr(found.weights, found.squared_weights)
            columns = (edges[:-1], edges[1:], found.counts, found.weights / found.samples, errors)
            for slot, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
                histograms.add(self._number, slots.name, slot - 1, *row)
            for probability in slots.histogram.quantiles:
                quantiles.add(
                    self._number, slots.name, probability, *found.quantile(probability, z)
                )

    def write_tallies(self, dataset: Dataset) -> None:
        rank = max((len(tally.extents) for tally in self._shape.tallies), default=0)
        for tally in self._shape.tallies:
            for first in range(0, tally.size, BATCH_ROWS):
                flat = np.arange(first, min(first + BATCH_ROWS, tally.size))
                part = slice(tally.first_bin + first, tally.first_bin + first + len(flat))
                stderr = self._bins.stderr(part) * (tally.resolution if self._random else np.nan)
                dataset.add(
                    [
                        np.full(len(flat), self._number),
                        pa.repeat(tally.name, len(flat)),
                        flat,
                        *np.unravel_index(flat, tally.extents),
                        *[pa.nulls(len(flat), pa.int64())] * (rank - len(tally.extents)),
                        self._bins.mean(part) * tally.resolution,
                        pa.array(stderr, from_pandas=True),
                    ]
                )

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
        )
