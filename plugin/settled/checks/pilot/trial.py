"""The process that runs some chunks briefly in one build. It prints a line for each."""

import ctypes
import json
import math
import os
import signal
import sys
import time
from collections.abc import Iterator
from typing import Any

from settled.engines.native.backends.cpu import CpuBackend, CpuKernel
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import trace_sample
from settled.engines.native.short_run import run_briefly
from settled.errors import NodeFault, SettledError
from settled.imports import keep_out_pandas
from settled.orphans import when_orphaned
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk

_MOST_SECONDS = 30  # a sample may never end
_MOST_TRACING_SECONDS = 3


def _drawn(
    backend: CpuBackend, experiment: Experiment, stop: StopRule, chunk: Chunk, order: dict[str, Any]
) -> dict[str, Any]:
    try:
        if "traced" in order:
            launcher = Launcher(backend, experiment, stop, [chunk], Execution())
            for number in order["traced"]:
                trace_sample(launcher, 0, number)
            return {"samples": len(order["traced"])}
        run = run_briefly(
            backend, experiment, stop, chunk, order["samples"], order["seconds"] or math.inf
        )
    except NodeFault:
        raise
    except SettledError as error:
        return {"failure": str(error), "samples": 0}
    return {"samples": run.state.samples, "bits": run.bits}


def _results(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    experiment, stop = Experiment.from_json(request["experiment"]), StopRule(**request["stop"])
    job = Job.from_json("pilot", request["job"])
    backend, began = CpuBackend(request["threads"], request["build"]), time.monotonic()
    for chunk, order in zip(job.chunks, request["orders"], strict=True):
        kernel = backend.kernel(experiment, chunk.point)
        assert isinstance(kernel, CpuKernel)
        largest = ctypes.c_int64.in_dll(kernel.library, "settled_largest_count")
        table = ctypes.c_double * 2 * request["watched"]
        losses = table.in_dll(kernel.library, "settled_losses") if request["watched"] else table()
        for counter in (largest, losses):
            ctypes.memset(ctypes.byref(counter), 0, ctypes.sizeof(counter))
        found = _drawn(backend, experiment, stop, chunk, order)
        yield found | {"largest_count": largest.value, "losses": list(map(list, losses))}
        if "traced" in order and time.monotonic() - began > _MOST_TRACING_SECONDS:
            return


if __name__ == "__main__":
    signal.alarm(_MOST_SECONDS)
    keep_out_pandas()
    asked = json.load(sys.stdin)
    when_orphaned(asked["parent"], lambda: os._exit(1))
    for result in _results(asked):
        print(json.dumps(result), flush=True)
