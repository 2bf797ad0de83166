"""Many runs of one problem, in a store that is thrown away."""

import tempfile

import pandas as pd

from settled.results.tables.sources import by_point, contributors_of
from settled.results.tables.tables import aggregate
from settled.store.folders import Folders
from support.sweeps import simulate

_ONE_JOB = {"execution": {"chunks_per_job": 10**6}}


def chunks_of(config, backend):
    """The chunks' results, by seed."""
    with tempfile.TemporaryDirectory() as scratch:
        sweep = simulate(config | _ONE_JOB | {"outdir": scratch}, backend, threads=1)
        found = [each.result for _, chunks in by_point(contributors_of(sweep)) for each in chunks]
        assert all(result.sums for result in found)  # read while the store is there
    return sorted(found, key=lambda result: result.chunk.seed)


def table_of(config, name, backend):
    with tempfile.TemporaryDirectory() as scratch:
        sweep = simulate(config | _ONE_JOB | {"outdir": scratch}, backend, threads=1)
        aggregate(sweep)
        return pd.read_parquet(Folders(sweep.outdir).output(name))
