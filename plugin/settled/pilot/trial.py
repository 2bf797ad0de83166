"""The process that runs some chunks briefly in one build. A crash in it is a finding."""

import ctypes
import json
import math
import os
import signal
import sys
from typing import Any

from settled.engine.cpu import CpuBackend, CpuKernel
from settled.engine.short_run import run_briefly
from settled.errors import SettledError
from settled.imports import keep_out_pandas
from settled.orphans import when_orphaned
from settled.plan.jobs import Job
from settled.plan.setup import Setup

_MOST_SECONDS = 30  # a sample may never end


def _results(request: dict[str, Any]) -> list[dict[str, Any]]:
    setup, job = Setup.from_json(request["setup"]), Job.from_json("pilot", request["job"])
    backend, results = CpuBackend(request["threads"], request["build"]), []
    for chunk, samples in zip(job.chunks, request["samples"], strict=True):
        kernel = backend.kernel(setup, chunk.point)
        assert isinstance(kernel, CpuKernel)
        largest = ctypes.c_int64.in_dll(kernel.library, "settled_largest_count")
        largest.value = 0
        try:
            run = run_briefly(backend, setup, chunk, samples, request["seconds"] or math.inf)
        except SettledError as error:
            results.append({"failure": str(error), "samples": samples})
            continue
        parts = run.state.totals.components
        extremes = list(zip(parts["lowest"].tolist(), parts["highest"].tolist(), strict=True))
        found = {"samples": run.state.samples, "bits": run.bits, "extremes": extremes}
        results.append(found | {"largest_count": largest.value})
    return results


if __name__ == "__main__":
    signal.alarm(_MOST_SECONDS)
    keep_out_pandas()
    asked = json.load(sys.stdin)
    when_orphaned(asked["parent"], lambda: os._exit(1))
    print(json.dumps(_results(asked)))
