"""Chooses the home of a function that runs in CPython.

Its identity covers its code and data. Each edition of it has the samples of one state of all else.
"""

import importlib
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from settled.calls.conditions.facts import changes, described, inputs_among, value_of
from settled.engines.cpython.redrawing import Redrawing
from settled.frontends.python.interpreted.model import interpreted
from settled.hashing import hash_json
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.spec.config.schema import Config
from settled.spec.points.chunk import Chunk, Point
from settled.stats.state import State
from settled.store.bookkeeping.conditions import Conditions
from settled.store.bookkeeping.plan_file import current_plan
from settled.store.folders import MODELS, SEGMENTS, Folders, home_of
from settled.store.store import Store
from settled.studies.registry import study_for
from settled.studies.stored_work import Stored

_MOST_SOUGHT = 32  # chunks


def in_edition(experiment: Experiment, edition: str) -> Experiment:
    return replace(experiment, model=replace(interpreted(experiment.model), edition=edition))


def _stored_editions(folders: Folders, experiment: Experiment) -> list[str]:
    """The one that was last added to comes first."""
    blobs, common = folders.blobs, home_of(in_edition(experiment, "").key).rstrip("/")

    def age(home: str) -> int:
        with suppress(FileNotFoundError):  # a running job has replaced a checkpoint
            return -max((blobs.signature(n)[1] for n in blobs.list(home + SEGMENTS)), default=0)
        return -sys.maxsize

    homes = sorted((home for home in blobs.list(MODELS) if home.startswith(common)), key=age)
    return [home.removeprefix(common).rstrip("/") for home in homes]


def _stored_states(
    store: Store, config: Config, points: list[Point]
) -> Iterator[tuple[Chunk, State]]:
    """From all over the sweep. An unfinished one has only its first chunks."""
    study = study_for(config, store.experiment)
    visits = study.visits(points, Stored(store.folders, study).read)
    points = [point for point, _ in study.visited(points, visits)] or points
    spread = [points[0], points[-1], *points[:: -(-len(points) // _MOST_SOUGHT)]]
    for point in {each.key: each for each in (*spread, *points[:_MOST_SOUGHT])}.values():
        chunk = study.chunks_at([point])[0]
        yield from ((chunk, record.state) for record in store.records(chunk)[:1])


def choose_edition(config: Config, experiment: Experiment, points: list[Point]) -> str:
    """One whose notes hold, and whose samples come out the same again. Otherwise a new one."""
    folders, model = Folders(Path(config.outdir).expanduser()), interpreted(experiment.model)
    stored, stop = _stored_editions(folders, experiment), study_for(config, experiment).stop
    importlib.invalidate_caches()
    value = cache(partial(value_of, project=model.project, import_path=model.import_path))
    reasons = []
    for edition in stored:
        store = Store(folders, in_edition(experiment, edition), stop, own=False)
        noted = (conditions := Conditions(folders.blobs, store.home)).read()
        if noted is None or (store.segments and not noted):
            reason = "the notes on its files and libraries are damaged"
        elif changed := changes(noted, {fact: value(fact) for fact in inputs_among(noted)}):
            reason = described(changed)
        else:
            with closing(Redrawing(store.experiment, conditions.lock_file)) as redrawing:
                chunk = redrawing.first_different(_stored_states(store, config, points))
            if chunk is None:
                return edition
            reason = f"the first samples of the chunk {chunk} now come out otherwise"
        reasons += [reason] * bool(store.segments)
    # With the last plan, so that the name of an edition that was removed is not given again.
    edition = hash_json([sorted(stored), (current_plan(folders) or Path()).name])[:8]
    if reasons and edition != model.edition:
        note("advice", f"`{model.name}` begins anew, as {reasons[0]}. The earlier work is kept.")
    return edition
