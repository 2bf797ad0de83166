"""settled verify"""

import math
import random
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path

from settled.calls.conditions.facts import Facts, changes, value_of
from settled.engines.engine import Engine
from settled.engines.registry import open_engine
from settled.errors import SettledError, counted
from settled.frontends.python.interpreted.model import interpreted
from settled.machine import usable_cores
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.results.tables.chunk_result import ChunkResult, Fingerprint
from settled.results.tables.manifest import read_manifest
from settled.running.jobs.runner import JobRunner
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.folders import Folders
from settled.store.store import Store, accepted_rules
from settled.studies.resolved import Sweep
from settled.versions import VERSION

_CHUNKS_AT_ONCE = 16


def _recompute(
    experiment: Experiment, stop: StopRule, chunks: list[Chunk], engine: Engine
) -> list[Fingerprint]:
    with tempfile.TemporaryDirectory(prefix="settled-verify-") as scratch:
        folders, job = Folders(Path(scratch)), Job("0", chunks, 0, stop.end)
        for failure in JobRunner(folders, experiment, stop, Execution(), job, engine).run():
            raise SettledError(failure.message)
        store = Store(folders, experiment, stop)
        results = (ChunkResult(store, stop, chunk, store.finished(chunk)) for chunk in chunks)
        return [result.fingerprint(result.further_sums(result.experiment)) for result in results]


def _batches(sweep: Sweep, chunks: list[Chunk]) -> Iterator[tuple[StopRule, list[Chunk]]]:
    for _, alike in groupby(chunks, lambda chunk: sweep.stop_at(chunk.point).end):
        while batch := list(islice(alike, _CHUNKS_AT_ONCE)):
            yield sweep.stop_at(batch[0].point), batch


def _differences(
    sweep: Sweep, chunks: list[Chunk], recorded: dict[str, Fingerprint], engine: Engine
) -> Iterator[str]:
    experiment = sweep.experiment
    for stop, unmatched in _batches(sweep, chunks):
        found: dict[str, Fingerprint] = {}
        for rule in accepted_rules(experiment.declaration, stop):
            again = _recompute(experiment, rule, unmatched, engine) if unmatched else []
            found = {each.key: each for each in again} | found
            unmatched = [chunk for chunk in unmatched if recorded[chunk.key] not in again]
        for chunk in unmatched:
            for field, old, new in zip(
                Fingerprint._fields, recorded[chunk.key], found[chunk.key], strict=True
            ):
                if old != new:
                    yield f"{chunk} differs in `{field}`: recorded {old}, recomputed {new}"


def _say_what_has_changed(sweep: Sweep, facts: Facts) -> None:
    if facts:
        model = interpreted(sweep.model)
        now = {fact: value_of(fact, model.project.as_now(), model.import_path) for fact in facts}
        for change in changes(facts, now):
            print(f"Since these results were drawn: {change}.")


def verify_results(path: Path, share: float, backend_choice: str) -> int:
    manifest = read_manifest(path)
    manifest.refuse_unknown_numerics(path)
    sources = manifest.sources
    keys = [chunk.key for source in sources for chunk in source.chunks]
    chosen = set(random.sample(keys, max(1, math.ceil(share * len(keys)))))
    opened = cache(partial(open_engine, backend=backend_choice, threads=usable_cores()))
    for source in sources:
        sweep = Sweep.from_json(source.sweep, execution={})
        engine = opened(sweep.model.engine)
        recorded = {chunk.key: chunk for chunk in source.chunks if chunk.key in chosen}
        chunks = [chunk for chunk in sweep.chunks if chunk.key in recorded]
        if len(chunks) < len(recorded):
            print("different: the manifest's config does not give the chunks that it lists.")
            return 1
        _say_what_has_changed(sweep, source.facts)
        here = engine.platform(sweep.experiment)
        for there in {chunk.platform for chunk in recorded.values()} - {here}:
            raise SettledError(
                f"math: fast repeats its bits only on the same platform. This is `{here}`, and "
                f"the results come from `{there}`."
            )
        for difference in _differences(sweep, chunks, recorded, engine):
            print(f"different: the chunk {difference}.")
            if (release := manifest.content["versions"]["settled"]) != VERSION:
                print(
                    f"It comes from settled {release}, and the changelog lists the results that "
                    "have been corrected since. Run the sweep again to bring it up to date."
                )
            return 1
    print(
        f"identical: {len(chosen):,} of {counted(len(keys), 'chunk')} recomputed "
        f"on {engine.device}.\n"
        f"digest {manifest.digest}"
    )
    if manifest.gaps:
        print(f"partial: these results lack {manifest.gaps}.")
    return 0
