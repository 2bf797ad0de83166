"""Puts what a caller has drawn into the places that the model's declaration gives it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.calls.messages import Drawn, Failure
from settled.errors import ChunkError
from settled.spec.declaration.shape import Shape


class Samples(NamedTuple):
    """Consecutive ones."""

    numbers: range
    values: NDArray[np.float64]  # a row for each, a column for each component; NaN where missing
    events: NDArray[Any]  # records of `sample` and the event's fields, in order of sample
    tallies: dict[str, NDArray[Any]]  # as in Drawn
    failures: list[Failure]  # that were skipped

    def within(self, start: int, stop: int) -> "Samples":
        def own(numbers: NDArray[Any]) -> slice:
            return slice(*np.searchsorted(numbers, np.array([start, stop], numbers.dtype)))

        first = self.numbers.start
        return Samples(
            range(start, stop),
            self.values[start - first : stop - first],
            self.events[own(self.events["sample"])],
            {name: rows[own(rows[:, 0])] for name, rows in self.tallies.items()},
            [each for each in self.failures if start <= each.sample < stop],
        )


def fitted(drawn: Drawn, shape: Shape) -> tuple[Samples, ChunkError | None]:
    """Those before the first that fails the chunk, and why that one does."""
    declaration, numbers = shape.declaration, drawn.samples
    values = np.full((len(numbers), len(shape.components)), np.nan)
    for prefix, run in zip(["", *(f"{v}." for v in declaration.variants)], drawn.runs, strict=True):
        for name, column in run.columns.items():
            values[:, shape.first_component[prefix + name]] = column
    fields = [("sample", "uint64"), *declaration.event.items()]
    events = np.array([(n, *map(own.get, declaration.event)) for n, own in drawn.events], fields)
    samples = Samples(numbers, values, events, drawn.tallies, drawn.failures)
    for failure in (each for each in drawn.failures if each.sample not in numbers):
        text = f"sample {failure.sample}: {failure.message}\n{failure.details}"
        return samples.within(numbers.start, numbers.stop), ChunkError(text.rstrip())
    return samples, None
