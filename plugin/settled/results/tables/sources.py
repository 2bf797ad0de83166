"""The sweeps whose chunks go into one set of tables: this one, and those under `merge`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from settled.calls.conditions.facts import Facts, changes, described, refuse_shared_names
from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.results.tables.chunk_result import ChunkResult
from settled.results.tables.disproved import refuse_disproved
from settled.results.tables.manifest import read_manifest
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.conditions import Conditions
from settled.store.demands import unreadable
from settled.store.folders import Folders
from settled.store.records.record import Attempt, Record
from settled.store.store import Store
from settled.studies.resolved import Sweep


class MissingWork(SettledError):
    """A chunk that should be finished is not in the store."""


@dataclass(frozen=True)
class Contributor:
    folder: str  # from the outdir
    sweep: Sweep
    store: Store
    chunks: list[Chunk]
    digest: str = ""

    @cached_property
    def facts(self) -> Facts:
        return Conditions(self.store.blobs, self.store.home).read() or {}


def _refuse_mismatch(place: str, own: Experiment, merged: Sweep) -> None:
    other = merged.experiment
    if (engine := other.model.engine) != own.model.engine:
        raise SettledError(
            f"{place} ran {'in CPython' if engine == 'python' else 'compiled'}, and this sweep "
            "does not. The engines draw different samples, so give both the same `engine`."
        )
    ours, theirs = own.model.beside(other.model), other.model.beside(own.model)
    for key, here, there in (
        ("sampler", own.declaration.sampler, other.declaration.sampler),
        ("chains", own.declaration.chains, other.declaration.chains),
        ("math", own.math, other.math),
        ("numerics", own.numerics, other.numerics),
    ):
        if here != there and theirs.code == ours.code:
            raise SettledError(f"{place} used {key}: {there}, and this sweep uses {key}: {here}.")
    if theirs.identity != ours.identity:
        files = sorted(
            n for n in {*ours.code, *theirs.code} if ours.code.get(n) != theirs.code.get(n)
        )
        raise SettledError(
            f"{place} has a different model: its `{theirs.name}` and this `{ours.name}` differ in "
            f"{', '.join(files) or 'model.yaml'}."
        )
    if own.model.corrects(other.model, map(other.flavour, merged.points)):
        raise SettledError(
            f"{place} comes from a release that could translate this model wrongly. Run that "
            "sweep again."
        )


def _kinds(sweep: Sweep) -> dict[str, str]:
    """A compiled model's identity has these, and that of one in CPython does not."""
    declaration = sweep.model.declaration
    return {name: each.type for name, each in declaration.params.items() if declaration.interpreted}


def _refuse_pooling(place: str, first: Contributor, second: Contributor) -> None:
    if changed := changes(second.facts, first.facts):
        raise SettledError(
            f"{place} was drawn with other files or libraries: {described(changed)}. Run that "
            "sweep again."
        )
    refuse_shared_names(first.facts, second.facts)
    kinds = [_kinds(each.sweep) for each in (first, second)]
    for name in (name for name in kinds[0] | kinds[1] if kinds[0].get(name) != kinds[1].get(name)):
        raise SettledError(
            f"{place}: `{name}` has another type there, or is given in only one of the sweeps, "
            "so their tables do not fit together."
        )
    model = first.sweep.model
    has_objects = model.declaration.interpreted or model.declaration.object_params
    if has_objects or model.prepared_at(first.sweep.points[0].values):
        keys = {str(point.values): point.key for point in first.sweep.points}
        for point in second.sweep.points:
            if keys.get(str(point.values), point.key) != point.key:
                raise SettledError(
                    f"{place}: `prepare` gave other results there for {point}, or a value of that "
                    "name was another object. The tables would have two rows that nothing tells "
                    "apart. Has a file changed?"
                )
    streams = {chunk.point.key: chunk.stream for chunk in first.chunks}
    same = all(streams.get(c.point.key, c.stream) == c.stream for c in second.chunks)
    first.sweep.experiment.domain.refuse_pooling(second.sweep.experiment.domain, place, same)


def contributors_of(sweep: Sweep) -> list[Contributor]:
    store = Store(Folders(sweep.outdir), sweep.experiment, sweep.stop)
    found = [Contributor(".", sweep, store, sweep.chunks)]
    for name in sweep.config.merge:
        folder, place = Path(name).expanduser(), f"merge: {name}"
        if not folder.is_dir() or folder.resolve() == sweep.outdir.resolve():
            raise SettledError(f"{place} must be the results folder of another sweep.")
        manifest = read_manifest(folder)
        if manifest.gaps:
            raise SettledError(f"{place} has only partial tables, which lack {manifest.gaps}.")
        manifest.refuse_unknown_numerics(place)
        refuse_disproved(manifest, folder, place)
        for source in manifest.sources:
            home = (folder / source.folder).resolve()
            if home == sweep.outdir.resolve():
                continue  # it has merged this folder in turn
            other = Sweep.from_json(source.sweep)
            _refuse_mismatch(place, sweep.experiment, other)
            sweep.experiment.learn_points(other.experiment, other.points)
            keys = {chunk.key for chunk in source.chunks}
            store = Store(Folders(home), other.experiment, other.stop, own=False)
            chunks = [chunk for chunk in other.chunks if chunk.key in keys]
            relative = os.path.relpath(home, sweep.outdir.resolve())
            found.append(Contributor(relative, other, store, chunks, manifest.digest))
            for earlier in found[:-1]:
                _refuse_pooling(place, earlier, found[-1])
    return found


class Found(NamedTuple):
    contributor: int
    result: ChunkResult
    attempts: list[Attempt]  # every one that is on record, used in the result or not


def _merged_pieces(
    source: Contributor, chunk: Chunk, records: list[Record], own: Experiment
) -> list[Record]:
    """As the other sweep finished them, and with all that this one reads."""
    selection = source.store.selection(source.sweep.stop_at(chunk.point))
    theirs = [
        each for each in records if not unreadable(source.sweep.experiment, chunk.point, each)
    ]
    problems = [unreadable(own, chunk.point, record) for record in theirs]
    readable = [record for record, problem in zip(theirs, problems, strict=True) if not problem]
    if pieces := selection.finished(readable):
        return pieces
    problem = next(filter(None, problems), None) if selection.finished(theirs) else None
    place = f"merge: in {source.store.folders.outdir}, the chunk {chunk}"
    if problem:
        raise SettledError(f"{place} {problem}. Run that sweep again with this model.")
    state = "has not met this release's stop rule" if theirs else "is missing"
    raise SettledError(f"{place} {state}. Run that sweep again.")


def _find(number: int, contributor: Contributor, chunk: Chunk, own: Experiment) -> Found:
    store, stop = contributor.store, contributor.sweep.stop_at(chunk.point)
    records = store.records(chunk, stop)
    pieces = (
        _merged_pieces(contributor, chunk, records, own)
        if number
        else store.selection(stop).finished(store.usable(chunk.point, stop, records))
    )
    if not pieces:
        raise MissingWork(
            f"the chunk {chunk} is missing from the store. Run the same command again to "
            "compute it."
        )
    return Found(number, ChunkResult(store, stop, chunk, pieces), _attempts(records))


def _attempts(records: list[Record]) -> list[Attempt]:
    every = [attempt for record in records for attempt in record.attempts]
    if len(every) == 1:
        return every
    # An attempt appears in each of its checkpoints; the last of them has its whole count.
    every.sort(key=attrgetter("seconds"))
    return sorted({(a.started, a.host, a.samples_from): a for a in every}.values())


def by_point(contributors: list[Contributor]) -> Iterator[tuple[str, Iterator[Found]]]:
    """In the store's order. A chunk that appears twice counts once, at its longest."""
    entries = [
        (chunk.key, number, chunk)
        for number, source in enumerate(contributors)
        for chunk in source.chunks
    ]
    entries.sort(key=itemgetter(0))
    own = contributors[0].sweep.experiment

    def longest(copies: Iterator[tuple[str, int, Chunk]]) -> Found:
        found = [_find(number, contributors[number], chunk, own) for _, number, chunk in copies]
        return max(found, key=attrgetter("result.samples"))

    for point, chunks in groupby(entries, key=lambda entry: entry[2].point.key):
        yield point, (longest(copies) for _, copies in groupby(chunks, key=itemgetter(0)))
