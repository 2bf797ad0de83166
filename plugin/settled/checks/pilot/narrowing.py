"""Watches a model's conversions to integers, and sees what they lose."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from settled.checks.pilot.conversions import RAW_BITS, Conversion
from settled.checks.pilot.trials import Trials, of_few_flavours
from settled.engines.native.compiling.program import Place, Program
from settled.frontends.cpp.sources import mentions
from settled.results.tables.sources import by_point, contributors_of
from settled.spec.points.chunk import Chunk
from settled.stats.moments import MOMENTS
from settled.stats.row_warning import RowWarning
from settled.store.bookkeeping.verdict import Fault, Verdict
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited

_HELPERS = Path(__file__).with_name("conversions.hpp")
_OR_MASK = "or mask it with `&` if only its low bits are wanted"
_MOST_CHUNKS, _MOST_EXTREMES = 2000, 8


def _watching(trials: Trials, watched: Sequence[Conversion]) -> Trials:
    sources = dict(trials.experiment.model.sources)
    insertions = [(each.source, each.start, " settled_pilot::watched(") for each in watched]
    insertions += [(each.source, each.end, f", {number})") for number, each in enumerate(watched)]
    for name, position, text in sorted(insertions, reverse=True):
        sources[name] = sources[name][:position] + text + sources[name][position:]
    preamble = f"#define SETTLED_WATCHED {len(watched)}\n{_HELPERS.read_text()}"
    return replace(trials.rewritten(sources, preamble), watched=len(watched))


def _described(program: Program, conversion: Conversion, value: float, chunk: Chunk) -> str:
    line = program.model.sources[conversion.source].count("\n", 0, conversion.start) + 1
    place = Place(program.origins[conversion.source], line)
    cause = f"{value:,.0f} at {chunk.point}, which"
    if not (output := program.model.declaration.outputs.get(conversion.output)):
        return (
            f"{place}: an integer is given {cause} its type cannot hold; use int64_t or double "
            f"there, {_OR_MASK}"
        )
    wider = "int64" if -(2**63) <= value < 2**63 else "float64"
    return (
        f"{place}: the output `{conversion.output}` is given {cause} its type, {output.type}, "
        f"cannot hold; declare it {wider}, {_OR_MASK}"
    )


def find_narrowing(
    trials: Trials, watched: Sequence[Conversion], samples: Sequence[Sequence[int]] = ()
) -> Verdict:
    """In the chunks' first samples, or else in these `samples` of each."""
    watching, program = _watching(trials, watched), trials.programs[0]
    handles_bits = mentions(program.model.sources, RAW_BITS)
    suspected: dict[Conversion, RowWarning] = {}
    proved: dict[Conversion, Fault] = {}
    tried = watching.trace(samples) if samples else watching.run()
    for chunk, trial in zip(trials.chunks, tried, strict=False):
        for each, (value, wraps) in zip(watched, trial.losses, strict=True):
            if not value:
                continue
            # Hashes and wrapping counters drop bits on purpose. A count that was drawn does not.
            is_counter = wraps and not each.output
            is_count = each.is_of_count and not (is_counter and abs(value) < 2**31)
            text = _described(program, each, value, chunk)
            if is_count or value == trial.largest_count or not (handles_bits or is_counter):
                proved.setdefault(each, Fault("narrowing", text, chunk.point.key))
            elif each.output or each.is_of_count or trial.largest_count >= 2**31:
                suspected.setdefault(each, RowWarning("narrowing", text))
    return Verdict(list(suspected.values()), list(proved.values()))


def _extremes(sweep: Sweep) -> Iterator[tuple[float, Chunk, list[int]]]:
    for _, chunks in by_point(contributors_of(as_visited(sweep))):
        for result in (found.result for found in chunks):
            if result.experiment.domain.origin == sweep.experiment.domain.origin:
                ends = [end for part in result.sums[MOMENTS] for end in (part.lowest, part.highest)]
                ends.sort(key=lambda end: -abs(end[0]))
                numbers = list(dict.fromkeys(int(number) for _, number in ends))[:_MOST_EXTREMES]
                yield abs(ends[0][0]) if ends else 0, result.chunk, numbers or [0]


def extreme_samples(sweep: Sweep) -> tuple[list[Chunk], list[list[int]]]:
    """Of a finished sweep, the largest first. A value that wraps around tends to be one of them."""
    largest = heapq.nlargest(_MOST_CHUNKS, _extremes(sweep), key=itemgetter(0))
    numbers = {chunk.key: own for _, chunk, own in largest}
    chunks = of_few_flavours(sweep.experiment, [chunk for _, chunk, _ in largest])
    return chunks, [sweep.experiment.layout.traceable(numbers[each.key]) for each in chunks]
