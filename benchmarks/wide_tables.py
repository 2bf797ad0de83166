"""The peak memory of aggregating a large histogram: python benchmarks/wide_tables.py POINTS"""

import multiprocessing
import resource
import sys
import tempfile

from harness import timed
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.engine import NativeEngine
from settled.results.report.page import write_report
from settled.results.tables.tables import aggregate
from settled.running.jobs.study_runner import StudyRunner
from settled.store.folders import Folders
from settled.studies.resolved import Sweep, resolve


def sweep_in(folder: str, points: int) -> Sweep:
    histogram = {"min": 0, "max": 60, "bins": 100_000}
    config = {"model": "asian_option", "params": {"steps": 1}, "outdir": folder}
    config |= {"sweep": {"strike": {"start": 80, "stop": 120, "num": points}}}
    return resolve(
        config | {"outputs": {"price": {"histogram": histogram}}, "stop": {"max_samples": 1e5}}
    )


def simulate(folder: str, points: int) -> None:
    sweep, backend = sweep_in(folder, points), open_backend("auto", 2)
    for job in sweep.jobs():
        StudyRunner(
            Folders(sweep.outdir), sweep.study, sweep.config.execution, job, NativeEngine(backend)
        ).run()


def main(points: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with multiprocessing.get_context("spawn").Pool(1) as apart:
            apart.apply(simulate, (folder, points))
        sweep = sweep_in(folder, points)
        for name, step in (
            ("tables", lambda: aggregate(sweep)),
            ("report", lambda: write_report(sweep.outdir, sweep.config.plots)),
        ):
            seconds = timed(step)[0]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
            print(f"{points} points, {name}: {seconds:.0f} s, peak so far {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]))
