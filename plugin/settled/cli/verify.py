"""settled verify"""

import math
import random
import tempfile
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.results.tables.chunk_result import ChunkResult, Fingerprint
from settled.results.tables.manifest import Manifest, read_manifest
from settled.running.jobs.runner import JobRunner
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.folders import Folders
from settled.store.migrations.without_contrasts import without_contrasts
from settled.store.selection import selection_for
from settled.store.store import Store
from settled.studies.resolved import Sweep

_CHUNKS_AT_ONCE = 16


def _recompute(
    experiment: Experiment, stop: StopRule, chunks: list[Chunk], backend: Backend
) -> list[Fingerprint]:
    with tempfile.TemporaryDirectory(prefix="settled-verify-") as scratch:
        folders = Folders(Path(scratch))
        for failure in JobRunner(
            folders, experiment, stop, Execution(), Job("0", chunks, 0, stop.end), backend
        ).run():
            raise SettledError(failure)
        store = Store(folders, experiment, stop)
        results = (
            ChunkResult(
                experiment,
                stop,
                c,
                store,
                selection_for(experiment.layout, stop).finished(store.serving(c)),
            )
            for c in chunks
        )
        return [result.fingerprint(result.read_bins()) for result in results]


def _batches(sweep: Sweep, chunks: list[Chunk]) -> Iterator[tuple[StopRule, list[Chunk]]]:
    for _, alike in groupby(chunks, lambda chunk: sweep.stop_at(chunk.point).end):
        while batch := list(islice(alike, _CHUNKS_AT_ONCE)):
            yield sweep.stop_at(batch[0].point), batch


def _explain_later_stop(
    manifest: Manifest, stop: StopRule, recorded: Fingerprint, found: Fingerprint
) -> None:
    first_order = manifest.content["versions"]["settled"].startswith(("0.1.", "0.2."))
    later = found.samples > recorded.samples or found.status != recorded.status
    if first_order and later and stop.key != stop.first_order_key:
        print(
            "That release stopped it by a derived quantity's first-order interval, which was too "
            "narrow here. Run the sweep again: it goes on from the stored samples."
        )


def verify_results(path: Path, share: float, backend_choice: str) -> int:
    manifest = read_manifest(path)
    manifest.refuse_unknown_numerics(path)
    sources = manifest.sources
    keys = [chunk.key for source in sources for chunk in source.chunks]
    chosen = set(random.sample(keys, max(1, math.ceil(share * len(keys)))))
    backend = open_backend(backend_choice, usable_cores())
    for source in sources:
        sweep = Sweep.from_json(source.sweep, execution={})
        recorded = {chunk.key: chunk for chunk in source.chunks if chunk.key in chosen}
        chunks = [chunk for chunk in sweep.chunks if chunk.key in recorded]
        if len(chunks) < len(recorded):
            print("different: the manifest's config does not give the chunks that it lists.")
            return 1
        here = backend.platform(sweep.experiment)
        for there in {chunk.platform for chunk in recorded.values()} - {here}:
            raise SettledError(
                f"math: fast repeats its bits only on the same platform. This is `{here}`, and "
                f"the results come from `{there}`."
            )
        experiment = sweep.experiment
        for stop, batch in _batches(sweep, chunks):
            for chunk, found in zip(
                batch, _recompute(experiment, stop, batch, backend), strict=True
            ):
                if found != recorded[chunk.key] and (
                    rule := without_contrasts(experiment.shape(chunk.point), stop)
                ):
                    (found,) = _recompute(experiment, rule, [chunk], backend)
                for field, old, new in zip(
                    Fingerprint._fields, recorded[chunk.key], found, strict=True
                ):
                    if old != new:
                        print(
                            f"different: the chunk {chunk} differs in `{field}`: recorded "
                            f"{old}, recomputed {new}."
                        )
                        _explain_later_stop(manifest, sweep.stop, recorded[chunk.key], found)
                        return 1
    print(
        f"identical: {len(chosen):,} of {len(keys):,} chunks recomputed on {backend.device}.\n"
        f"digest {manifest.digest}"
    )
    return 0
