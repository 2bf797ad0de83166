"""An engine in NumPy, with no compiler, gets the store, resuming and the tables for nothing."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.engines import registry
from settled.engines.engine import Batch, Engine, Sampler, Snapshot
from settled.engines.progress import Progress
from settled.errors import ChunkError, Interrupted
from settled.results.tables.tables import aggregate
from settled.running.jobs import progress
from settled.running.jobs.study_runner import StudyRunner
from settled.stats.exact import DIGITS, in_units, read_units
from settled.stats.moments import AT_RUNG, COMPONENT, MOMENTS
from settled.stats.rule import Rung, judge
from settled.stats.state import RUNG, RUNGS, State
from settled.store.bookkeeping.live import read_live
from settled.store.folders import Folders
from settled.studies.resolved import resolve
from support.files import write_model
from support.sweeps import assert_same_tables, covers, drawn, row

TOTALS, AT_RUNGS = MOMENTS.array("totals"), MOMENTS.array("rungs")
NO_SUMS = np.array([(0, 0, math.inf, 0, -math.inf, 0, 0)], COMPONENT)
NO_RUNGS = {RUNGS: np.zeros(0, RUNG), AT_RUNGS: np.zeros((0, 1), AT_RUNG)}
NOTHING = State(0, 0, 0, 0, 0, {TOTALS: NO_SUMS, **NO_RUNGS})
FAR = 7  # standard deviations, beyond which a sample is an event


def draw(chunk, begin, end):
    generator = np.random.default_rng([chunk.stream, begin])
    return generator.exponential(chunk.point.values["scale"], end - begin)


def with_a_rung(state, values, new_events):
    totals = state[TOTALS].copy()
    own, samples, events = totals[0], state.samples + len(values), state.events + new_events
    added = (in_units(math.fsum(values**power)) for power in range(1, 5))
    sums = [old + new for old, new in zip(read_units(own["power"]), added, strict=True)]
    own["power"] = [np.frombuffer(each.to_bytes(4 * DIGITS, "little"), "u4") for each in sums]
    own["nonzero"] = samples
    if values.min() < own["lowest"]:
        own["lowest"], own["lowest_at"] = values.min(), state.samples + values.argmin()
    if values.max() > own["highest"]:
        own["highest"], own["highest_at"] = values.max(), state.samples + values.argmax()
    rounded = [each / in_units(1.0) for each in sums], 0, samples, own["highest"] - own["lowest"]
    arrays = {
        TOTALS: totals,
        RUNGS: np.append(state.rungs, np.array((samples, events), RUNG)),
        AT_RUNGS: np.vstack([state[AT_RUNGS], np.array([rounded], AT_RUNG)]),
    }
    return State(0, samples, events, 0, 0, arrays)


class OneChunk(Batch):
    def __init__(self, work, order):
        self.work, self.chunk, self.state = work, order.chunk, order.start or NOTHING

    def advance(self, wants_commit, sink):
        experiment, stop, point = self.work.experiment, self.work.stop, self.chunk.point
        estimator = stop.judge_at(experiment, point)
        rungs = experiment.layout.rungs(stop.min_samples, stop.end) | {stop.end}
        for rung in sorted(rung for rung in rungs if rung > self.state.samples):
            values = draw(self.chunk, self.state.samples, rung)
            far = np.flatnonzero(values > FAR * point.values["scale"])
            if far.size:
                numbers = (self.state.samples + far).astype(np.uint64)
                sink(self.chunk, np.rec.fromarrays([numbers, values[far]], names="sample,y"))
            self.state = with_a_rung(self.state, values, far.size)
            status = judge(stop, estimator, Rung.latest(estimator.shape, self.state))
            if status != "running" or wants_commit():
                break
        yield self.chunk, Snapshot(self.state, status, launches=0, seconds=0.0)

    def progress(self):
        return [Progress(self.chunk, self.state.samples, rate=1.0)]


class InTurn(Sampler):
    def __init__(self, work):
        self.work = work

    def groups(self):
        return [[chunk] for chunk in self.work.chunks]

    def begin(self, orders):
        if orders[0].chunk.point.values["scale"] < 0:
            raise ChunkError("its scale is negative.")
        return OneChunk(self.work, *orders)


class NumpyEngine(Engine):
    backend = device = toolchain = code_key = "numpy"

    @classmethod
    def open(cls, backend, threads):
        return cls()

    def take_up(self, assignment):
        return InTurn(assignment)

    def probe_hash(self, experiment, chunk, samples):
        return hash(tuple(draw(chunk, 0, samples)))

    def is_in_model(self):
        return False

    def release(self):
        pass


@pytest.fixture(autouse=True)
def with_no_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setitem(registry.ENGINES, "numpy", f"{__name__}:NumpyEngine")


def run(outdir="results", scales=(1, 3), interrupted=lambda: False):
    floats = {"y": "float64"}
    model = write_model({"params": {"scale": "float64"}, "outputs": floats, "event": floats}, "")
    config = {"model": model, "sweep": {"scale": list(scales)}, "stop": {"rtol": 0.005}}
    sweep = resolve(config | {"outdir": outdir, "execution": {"chunks_per_job": len(scales)}})
    (job,), engine = sweep.jobs(), registry.open_engine("numpy", "auto", 1)
    folders, execution = Folders(sweep.outdir), sweep.config.execution
    if failures := StudyRunner(folders, sweep.study, execution, job, engine, interrupted).run():
        return list(map(str, failures))
    aggregate(sweep)
    return settled.load(outdir)


def test_it_gives_the_right_means_and_events():
    results = run()
    for scale in (1, 3):
        found = row(results, "y", scale=scale)
        assert found["status"] == "converged"
        assert covers(found, scale)
        # An exponential's mean is its standard deviation, and rungs are about a fifth apart.
        assert 1 <= found["samples"] / (1.96 / 0.005) ** 2 < 1.25
    expected = results.summary["samples"].sum() * math.exp(-FAR)
    assert abs(len(results.events()) - expected) < 4 * expected**0.5
    assert set(results.runs["backend"]) == {"numpy"}


def test_it_is_interrupted_and_goes_on_with_nothing_drawn_twice(monkeypatch):
    monkeypatch.setattr(progress, "_INTERVAL_SECONDS", 0)
    asked, seen = itertools.count(), []

    def interrupted():
        seen.extend(read_live(Folders(Path("results"))))
        return next(asked) >= 2

    with pytest.raises(Interrupted):
        run(interrupted=interrupted)
    resumed, whole = run(), run("whole")
    assert_same_tables(resumed, whole)
    assert resumed.runs["samples_from"].max() == seen[-1].samples > 0
    assert drawn(resumed) == drawn(whole)


def test_a_failing_chunk_is_named_and_its_neighbour_is_kept(monkeypatch):
    assert run(scales=(-1, 3)) == ["the chunk scale=-1.0, seed 0 failed: its scale is negative."]
    monkeypatch.delattr(OneChunk, "advance")
    assert covers(row(run(scales=[3]), "y"), 3)


def test_an_engine_that_gives_up_loses_no_finished_chunk_or_its_events(monkeypatch):
    def only_the_first(self):
        yield self.work.chunks[:1]
        raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):  # noqa: PT012
        patch.setattr(InTurn, "groups", only_the_first)
        run()
    assert len(list(Path("results").glob("store/models/*/segments/*"))) == 1
    assert_same_tables(run(), run("whole"))
