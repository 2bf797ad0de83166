"""The sizes of a model's outputs and tallies at one parameter point."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from settled.errors import SettledError
from settled.spec.declaration.contrasts import Contrasts, contrasts_of
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import Tail
from settled.spec.declaration.parts import PER_POINT, Histogram, Output
from settled.spec.declaration.tail_bins import TailTable

MAX_COMPONENTS = 1024
_MOST_REPLICATE_SUMS = 1 << 20
ALWAYS_STAGED_BINS = 1024  # in a block's shared memory, on any device


class TooManyComponents(SettledError):
    """CPython gets past this, by a summary or by leaving an output out."""


@dataclass(frozen=True)
class Component:
    """A scalar output, or one item of an array output."""

    name: str
    index: int | None
    output: Output

    def __str__(self) -> str:
        return self.name if self.index is None else f"{self.name}[{self.index}]"


@dataclass(frozen=True)
class HistogramSlots:
    name: str
    histogram: Histogram
    first_bin: int
    first_weighted: int | None


@dataclass(frozen=True)
class TallyBins:
    name: str
    extents: tuple[int, ...]
    resolution: float
    first_bin: int

    @property
    def size(self) -> int:
        return math.prod(self.extents)


@dataclass(frozen=True, eq=False)
class Shape:
    declaration: Declaration
    components: list[Component]
    first_component: dict[str, int]
    pairs: list[tuple[int, int]]  # components whose products are summed
    histograms: list[HistogramSlots]
    tallies: list[TallyBins]
    tally_bins: slice  # after those of the histograms
    counter_bins: dict[str, slice]  # last, for each statistic of another package
    bin_count: int
    weighted_bin_count: int
    tail_tables: list[TailTable]
    contrasts: Contrasts

    @property
    def counts(self) -> tuple[int, int]:
        """Of the components that the kernel sums, with the contrasts last, and of the pairs."""
        return len(self.components) + len(self.contrasts.each), len(self.pairs)

    @property
    def tail_words(self) -> int:
        return max((table.words.stop for table in self.tail_tables), default=0)

    @property
    def array_lengths(self) -> list[int]:
        return list(map(self.length_of, self.declaration.array_outputs))

    def length_of(self, output: str) -> int:
        return sum(component.name == output for component in self.components)

    def components_named(self, output: str) -> range:
        return range(first := self.first_component[output], first + self.length_of(output))

    def table_of(self, tail: Tail) -> TailTable:
        return next(t for t in self.tail_tables if (t.name, t.weight) == (tail.output, tail.weight))

    def bins_that_fit(self, limit: int) -> int:
        """The longest run of whole statistics, from the first, within the limit."""
        starts = [h.first_bin for h in self.histograms] + [t.first_bin for t in self.tallies]
        starts += [own.start for own in self.counter_bins.values()]
        return max(end for end in (0, *starts, self.bin_count) if end <= limit)


def shape_at(
    declaration: Declaration,
    values: Mapping[str, Any],
    lengths: Mapping[str, int],
    counters: Mapping[str, int],
) -> Shape:
    """`counters` has how many bins each statistic of another package takes."""

    def extents(name: str, shape: list[int | str], least: int) -> tuple[int, ...]:
        known = {**values, PER_POINT: lengths.get(name)}
        sizes = tuple(known[size] if isinstance(size, str) else size for size in shape)
        if any(size < least for size in sizes):
            raise SettledError(
                f"the shape of `{name}` is {list(sizes)}; each length must be at least {least}."
            )
        return sizes

    components: list[Component] = []
    first_component = {}
    histograms = []
    bins = weighted_bins = 0
    for name, output in declaration.outputs.items():
        first_component[name] = len(components)
        length = math.prod(extents(name, output.shape, 1))
        if len(components) + length > MAX_COMPONENTS:
            raise TooManyComponents(
                f"the outputs have more than {MAX_COMPONENTS} components; make `{name}` a tally."
            )
        components += [Component(name, i if output.shape else None, output) for i in range(length)]
        if histogram := output.histogram:
            histograms.append(
                HistogramSlots(name, histogram, bins, weighted_bins if histogram.weight else None)
            )
            bins += histogram.bins + 2
            weighted_bins += histogram.bins + 2 if histogram.weight else 0

    if len(components) * declaration.replicates > _MOST_REPLICATE_SUMS:
        raise SettledError(
            f"chains: {declaration.chains:,} are too many for {len(components)} components; "
            f"their product can be at most {_MOST_REPLICATE_SUMS:,}."
        )
    pairs = [(first_component[a], first_component[b]) for a, b in declaration.pairs]

    # Small tallies come first, because the first bins are the ones staged in shared memory.
    sizes = {name: extents(name, tally.shape, 0) for name, tally in declaration.tallies.items()}
    placed, first_tallied = {}, bins
    for name in sorted(sizes, key=lambda name: math.prod(sizes[name])):
        placed[name] = TallyBins(name, sizes[name], declaration.tallies[name].resolution, bins)
        bins += placed[name].size
    tallies = [placed[name] for name in sizes]
    tally_bins, counter_bins = slice(first_tallied, bins), {}
    for name, count in counters.items():
        counter_bins[name] = slice(bins, bins := bins + count)
    tables: list[TailTable] = []
    # Sorted, so that the digest does not depend on the order of the derived quantities.
    for name, weight in sorted({(tail.output, tail.weight or "") for tail in declaration.tails}):
        first_word = tables[-1].words.stop if tables else 0
        tables.append(TailTable(name, weight or None, declaration.outputs[name], first_word))
    return Shape(
        *(declaration, components, first_component, pairs, histograms, tallies, tally_bins),
        *(counter_bins, bins, weighted_bins, tables, contrasts_of(declaration)),
    )
