"""Puts what a caller has drawn into the places that the model's declaration gives it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.calls.messages import COUNTED, IRREGULAR, NO_MEAN, Cell, Drawn, Failure, Outputs
from settled.errors import ChunkError, Remedy
from settled.frontends.python.interpreted.findings import VARIES, field_type, joined
from settled.spec.config.overrides import overlaid
from settled.spec.declaration.shape import Shape

_SKIP = "\nTo leave such samples out, set `on_error: skip`."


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


class _Misfit(NamedTuple):
    sample: int
    text: str
    remedy: Remedy = {}


class Fitting(NamedTuple):
    """For one chunk."""

    shape: Shape
    origin: int  # the number by which the user knows sample 0
    point: str  # as the config's `lengths` names it
    measured: frozenset[str]  # the arrays whose length here is known, and not only the usual one

    def fitted(self, drawn: Drawn, sure: int = 0) -> tuple[Samples, ChunkError | None]:
        """Those before the first that fails the chunk, and why that one does.

        The remedy also allows for the samples before `sure`, which no stop can make needless.
        """
        numbers = drawn.samples
        misfits = [*self._outputs_misfits(drawn), *self._events_misfits(drawn)]
        for each in (each for each in drawn.failures if each.sample not in numbers):
            advice = _SKIP * (not self.shape.declaration.kind.has_chains)
            misfits.append(
                _Misfit(each.sample, f"{each.message}\n{each.details}".rstrip() + advice)
            )
        first = min(misfits, key=lambda each: each.sample, default=None)
        end = min(first.sample, numbers.stop) if first else numbers.stop
        variants = (f"{name}." for name in self.shape.declaration.variants)
        values = np.full((len(numbers), len(self.shape.components)), np.nan)
        for prefix, run in zip(["", *variants], drawn.runs, strict=True):
            self._fill(values, prefix, run)
        samples = Samples(numbers, values, self._events(drawn, end), drawn.tallies, drawn.failures)
        if first is None:
            return samples, None
        remedy: Remedy = {}
        for misfit in misfits if first.remedy else ():
            if misfit.sample == first.sample or misfit.sample < sure:
                remedy = overlaid(remedy, misfit.remedy)
        error = ChunkError(f"sample {self.origin + first.sample}: {first.text}", remedy)
        return samples.within(numbers.start, end), error

    def _fill(self, values: NDArray[np.float64], prefix: str, run: Outputs) -> None:
        declaration, first = self.shape.declaration, self.shape.first_component
        for name in declaration.own_outputs:
            # A sample that counts other keys, or has a number in a label's place, counts zero.
            stem, mark, _ = name.partition(COUNTED)
            for counted in ("", stem + mark, stem) if mark else ("",):
                if (column := run.columns.get(counted)) is not None:
                    values[~np.isnan(column), first[prefix + name]] = 0
            start, is_array = first[prefix + name], bool(declaration.outputs[name].shape)
            if (column := run.columns.get(name + "[]" * is_array)) is not None:
                rows = column[:, : self.shape.length_of(name)] if is_array else column[:, None]
                np.copyto(values[:, start : start + rows.shape[1]], rows, where=~np.isnan(rows))

    def _outputs_misfits(self, drawn: Drawn) -> Iterator[_Misfit]:
        outputs = self.shape.declaration.outputs
        types = {name: each.type + "[]" * len(each.shape) for name, each in outputs.items()}
        cells = (item for run in drawn.runs for item in run.cells.items())
        for cell, sample in sorted(cells, key=lambda item: item[1]):
            if cell.kind is None:
                continue
            name, known = cell.name, types.get(cell.name)
            if (kind := joined(known, cell.kind)) != known:
                types[name] = kind
                yield _Misfit(sample, _news(cell, known, kind), {"returns": {name: kind}})
            if cell.length and kind not in NO_MEAN and name in outputs:
                yield from self._length_misfits(cell, sample)

    def _length_misfits(self, cell: Cell, sample: int) -> Iterator[_Misfit]:
        if cell.length != (expected := self.shape.length_of(name := cell.name)):
            if name in self.measured:
                yield _Misfit(sample, f"`{name}` {VARIES}.", {"returns": {name: IRREGULAR}})
            else:
                text = f"`{name}` has {cell.length} items, and {expected} were expected."
                yield _Misfit(sample, text, {"lengths": {name: {self.point: cell.length}}})

    def _events_misfits(self, drawn: Drawn) -> Iterator[_Misfit]:
        types: dict[str, str] = dict(self.shape.declaration.event)
        for sample, event in drawn.events:
            for name in types | event:
                try:
                    kind = field_type(types.get(name), event.get(name))
                except ValueError as error:
                    text = f"the event's field `{name}` is {error}. Emit numbers and bools."
                    yield _Misfit(sample, text)
                    return
                if kind != types.get(name):
                    types[name] = kind
                    text = f"it emits the first event whose field `{name}` needs a {kind}."
                    yield _Misfit(sample, text, {"emits": {name: kind}})

    def _events(self, drawn: Drawn, end: int) -> NDArray[Any]:
        fields = self.shape.declaration.event
        rows = [(sample, *map(own.get, fields)) for sample, own in drawn.events if sample < end]
        return np.array(rows, [("sample", "uint64"), *fields.items()])


def _news(cell: Cell, known: str | None, kind: str) -> str:
    if kind in NO_MEAN:
        return f"`{cell.name.rstrip(COUNTED)}` {cell.remark or 'is not always an array'}."
    if known:
        return f"`{cell.name}` is a number, and earlier samples gave bools."
    return f"it gives `{cell.name}`, which earlier samples did not."
