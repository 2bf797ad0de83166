"""The sweeps whose chunks go into one set of tables: this one, and those under `merge`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from settled.aggregate.chunk_result import ChunkResult
from settled.aggregate.manifest import read_manifest
from settled.errors import SettledError
from settled.plan.chunk import Chunk
from settled.plan.sweep import Sweep
from settled.store.folders import Folders
from settled.store.record import Attempt
from settled.store.selection import finished_records
from settled.store.store import Store


class MissingWork(SettledError):
    """A chunk that should be finished is not in the store."""


@dataclass(frozen=True)
class Contributor:
    folder: str  # from the outdir
    sweep: Sweep
    store: Store
    chunks: list[Chunk]
    digest: str = ""


def _refuse_mismatch(place: str, own: Sweep, other: Sweep) -> None:
    if other.model.identity != own.model.identity:
        files = [
            n
            for n in {*own.model.sources, *other.model.sources}
            if own.model.sources.get(n) != other.model.sources.get(n)
        ]
        raise SettledError(
            f"{place} has a different model: its `{other.model.name}` and this `{own.model.name}` "
            f"differ in {', '.join(sorted(files)) or 'model.yaml'}."
        )
    if other.config.math != own.config.math:
        raise SettledError(
            f"{place} used math: {other.config.math}, and this sweep uses math: {own.config.math}."
        )
    if bool(other.config.range) != bool(own.config.range):
        raise SettledError(f"{place}: a search over a `range` cannot be pooled with seeds.")


def _refuse_overlapping_searches(contributors: list[Contributor]) -> None:
    for i, first in enumerate(contributors):
        for second in contributors[i + 1 :]:
            a, b = sorted((first.sweep.setup, second.sweep.setup), key=lambda setup: setup.origin)
            streams = {chunk.point.key: chunk.stream for chunk in first.chunks}
            distinct = any(streams.get(c.point.key, c.stream) != c.stream for c in second.chunks)
            if distinct and b.origin < a.origin + a.rule.end:
                raise SettledError(
                    f"merge: the searches from {a.origin} and from {b.origin} overlap, so "
                    "candidates would count twice."
                )


def contributors_of(sweep: Sweep) -> list[Contributor]:
    found = [Contributor(".", sweep, Store(Folders(sweep.outdir), sweep.setup.key), sweep.chunks)]
    for name in sweep.config.merge:
        folder, place = Path(name).expanduser(), f"merge: {name}"
        if not folder.is_dir() or folder.resolve() == sweep.outdir.resolve():
            raise SettledError(f"{place} must be the results folder of another sweep.")
        manifest = read_manifest(folder)
        manifest.refuse_other_numerics(place)
        for source in manifest.sources:
            home = (folder / source.folder).resolve()
            if home == sweep.outdir.resolve():
                continue  # it has merged this folder in turn
            other = Sweep.from_json(source.sweep)
            _refuse_mismatch(place, sweep, other)
            keys = {chunk.key for chunk in source.chunks}
            store = Store(Folders(home), other.setup.key, own=False)
            chunks = [chunk for chunk in other.chunks if chunk.key in keys]
            found.append(
                Contributor(
                    os.path.relpath(home, sweep.outdir.resolve()),
                    other,
                    store,
                    chunks,
                    manifest.digest,
                )
            )
    if sweep.config.range:
        _refuse_overlapping_searches(found)
    return found


@dataclass(frozen=True)
class Found:
    contributor: int
    result: ChunkResult
    attempts: list[Attempt]  # every one that is on record, used in the result or not


def _find(number: int, contributor: Contributor, chunk: Chunk) -> Found:
    setup = contributor.sweep.setup
    records = contributor.store.records(chunk.key)
    pieces = finished_records(setup, records)
    if not pieces:
        if number:
            raise SettledError(
                f"merge: the chunk {chunk} is missing from {contributor.store.segments}. Run "
                "that sweep again."
            )
        raise MissingWork(
            f"the chunk {chunk} is missing from the store. Run the same command again to "
            "compute it."
        )
    # An attempt appears in each of its checkpoints; the last of them has its whole count.
    every = sorted(
        (attempt for record in records for attempt in record.attempts), key=lambda a: a.seconds
    )
    attempts = {(attempt.started, attempt.host, attempt.samples_from): attempt for attempt in every}
    return Found(
        number, ChunkResult(setup, chunk, contributor.store, pieces), sorted(attempts.values())
    )


def by_point(contributors: list[Contributor]) -> Iterator[tuple[str, Iterator[Found]]]:
    """In the store's order. A chunk that appears twice counts once, at its longest."""
    entries = [
        (chunk.key, number, chunk)
        for number, source in enumerate(contributors)
        for chunk in source.chunks
    ]
    entries.sort(key=lambda entry: entry[:2])

    def longest(copies: Iterator[tuple[str, int, Chunk]]) -> Found:
        found = (_find(number, contributors[number], chunk) for _, number, chunk in copies)
        return max(found, key=lambda copy: copy.result.samples)

    for point, chunks in groupby(entries, key=lambda entry: entry[2].point.key):
        yield point, (longest(copies) for _, copies in groupby(chunks, key=lambda entry: entry[0]))
