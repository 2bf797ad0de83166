"""Finds the first sample that a model's statistics cannot take."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from settled.errors import ChunkError
from settled.frontends.python.interpreted.fitting import Samples
from settled.spec.declaration.shape import Shape, TallyBins
from settled.spec.declaration.tail_bins import LARGEST_WEIGHT, Floats
from settled.stats.moments import LARGEST_OUTPUT, range_limits

Faults = Iterator[tuple[int, str]]  # each with its sample

_LARGEST_UNITS = 2.0**62  # of a tally's resolution


def _first(holds: NDArray[np.bool_]) -> list[int]:
    """The first row in which it does, if any."""
    return [int(holds.argmax()) // holds[0].size] if holds.any() else []


def _of_outputs(samples: Samples, shape: Shape) -> Faults:
    for first, end in pairwise([*shape.first_component.values(), len(shape.components)]):
        output = shape.components[first].output
        low, high = range_limits(output.bounds or (-LARGEST_OUTPUT, LARGEST_OUTPUT), output.type)
        values = samples.values[:, first:end]
        outside = (values < low) | (values > high)
        for row in _first(outside):
            number = first + int(outside[row].argmax())
            text = f"the output `{shape.components[number]}` is {samples.values[row, number]:.9g}"
            if output.bounds:
                text += f", outside its declared range {list(output.bounds)}"
            else:
                text += (
                    f"; beyond {LARGEST_OUTPUT:g} its fourth moment overflows. If the value is "
                    "right, rescale the output"
                )
            yield samples.numbers[row], text


def _of_chains(samples: Samples, shape: Shape) -> Faults:
    for row in _first(np.isnan(samples.values)) if shape.declaration.kind.has_chains else ():
        component = shape.components[np.isnan(samples.values[row]).argmax()]
        yield samples.numbers[row], f"every step must yield a value for `{component}`"


def _of_weights(samples: Samples, shape: Shape) -> Faults:
    def column(name: str) -> Floats:
        return samples.values[:, shape.first_component[name]]

    of_tails = [(table.name, table.weight) for table in shape.tail_tables if table.weight]
    of_bins = [(own.name, own.histogram.weight) for own in shape.histograms if own.histogram.weight]
    # Otherwise the weights that are checked to average 1 would not be those that count.
    for name, weight in (*of_bins, *of_tails):
        for row in _first(np.isnan(column(name)) != np.isnan(column(weight))):
            text = f"`{name}` and its weight `{weight}` must both have a value, or both have none"
            yield samples.numbers[row], text
    for name, weight in of_tails:
        for row in _first((column(weight) < 0) | (column(weight) > LARGEST_WEIGHT)):
            text = (
                f"the weight of `{name}` is {column(weight)[row]:.9g}, and quantile() and "
                f"tail_mean() take weights from 0 to {LARGEST_WEIGHT:.2g}"
            )
            yield samples.numbers[row], text


def _of_tally(rows: Floats, tally: TallyBins) -> Faults:
    numbers, indices, weights = rows[:, 0], rows[:, 1:-1], rows[:, -1]
    named = f"the tally `{tally.name}`, whose shape is {list(tally.extents)}"
    if indices.shape[1] != len(tally.extents):
        yield int(numbers[0]), f"{named}, takes one index for each axis"
        return
    outside = ~((indices >= 0) & (indices < tally.extents) & (indices == np.floor(indices)))
    for row in _first(outside):
        axis = int(outside[row].argmax())
        text = f"index {indices[row, axis]:.17g} is out of bounds on axis {axis} of {named}"
        yield int(numbers[row]), text
    largest = tally.resolution * _LARGEST_UNITS
    for row in _first(~(np.abs(weights) < largest)):
        text = (
            f"the weight {weights[row]:.9g} overflows the tally `{tally.name}`, which takes finite "
            f"weights under {largest:.3g}; raise its `resolution` for larger ones"
        )
        yield int(numbers[row]), text


def _of_tallies(samples: Samples, shape: Shape) -> Faults:
    declared = {tally.name: tally for tally in shape.tallies}
    for name, rows in samples.tallies.items():
        if len(rows) and name in declared:
            yield from _of_tally(rows, declared[name])
        elif len(rows):
            yield int(rows[0, 0]), f"the model declares no tally `{name}`"


def until_fault(samples: Samples, shape: Shape, origin: int) -> tuple[Samples, ChunkError | None]:
    """Those before the first such sample, and its error. `origin` is the index of sample 0."""
    checks = (_of_outputs, _of_chains, _of_weights, _of_tallies)
    if not (fault := min((each for find in checks for each in find(samples, shape)), default=None)):
        return samples, None
    sample, text = fault
    before = samples.within(samples.numbers.start, sample)
    return before, ChunkError(f"sample {origin + sample}: {text}.")
