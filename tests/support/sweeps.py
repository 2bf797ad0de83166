"""Runs a sweep in the test's own process."""

import contextlib
import functools
import itertools

import pandas as pd
import pytest

import settled
from settled.engines.cpython.engine import CPythonEngine
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.engine import NativeEngine
from settled.errors import Interrupted
from settled.results.tables.tables import aggregate
from settled.running.jobs.study_runner import StudyRunner
from settled.running.remedies import summarised
from settled.spec.config.overrides import merged
from settled.store.folders import TABLES, Folders
from settled.studies.resolved import resolve

_fresh_names = (f"fresh{number}" for number in itertools.count())

_open_once = functools.cache(open_backend)


def warm_backend(name, threads=2):
    return _open_once(name, threads if name == "cpu" else 1)


@contextlib.contextmanager
def _engine_for(model, backend, threads):
    if model.engine == "python":
        engine = CPythonEngine(threads)
        try:
            yield engine
        finally:
            engine.release()
    else:
        yield NativeEngine(warm_backend(backend, threads))


def simulate(config, backend="cpu", threads=2, interrupted=lambda: False):
    sweep = resolve(config)
    folders, execution, failures = Folders(sweep.outdir), sweep.config.execution, []
    with _engine_for(sweep.model, backend, threads) as engine:
        for job in sweep.jobs():
            failures += StudyRunner(folders, sweep.study, execution, job, engine, interrupted).run()
    if failures:
        raise summarised(failures)
    return sweep


def interrupt(config, backend="cpu", after=1):
    """Runs until the job has asked this many times whether to stop."""
    asked = itertools.count(1)
    with pytest.raises(Interrupted):
        simulate(config, backend, interrupted=lambda: next(asked) > after)


def run(config, backend="cpu", threads=2, **changes):
    """The workflow's own steps in this process, which spares Snakemake's start-up."""
    sweep = simulate(merged(config, changes), backend, threads)
    aggregate(sweep)
    return settled.load(sweep.outdir)


def fresh(config, backend="cpu", threads=2, **changes):
    return run(config, backend, threads, **changes | {"outdir": next(_fresh_names)})


def row(results, output, **params):
    table = results.summary[results.summary["output"] == output]
    for name, value in params.items():
        table = table[table[name] == value]
    assert len(table) == 1
    return table.iloc[0]


def covers(found, truth):
    return found["ci_low"] <= truth <= found["ci_high"]


def drawn(results):
    return int(results.runs["samples_drawn"].sum())


def assert_same_tables(found, expected):
    """All but `runs`, which is a folder's history."""
    assert found.digest == expected.digest
    for name in set(TABLES) - {"runs"}:
        pd.testing.assert_frame_equal(
            getattr(found, name), getattr(expected, name), check_exact=True, obj=name
        )
    assert found.events().equals(expected.events())
    tallies = [pd.read_parquet(results.folder / "tallies") for results in (found, expected)]
    assert tallies[0].equals(tallies[1])
