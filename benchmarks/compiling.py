"""Seconds to compile each built-in model for an H100, from an empty cache. It needs no GPU."""

import os
import tempfile
from functools import partial

from harness import model, timed
from settled.engines.native.compiling.nvrtc import build_cubin
from settled.engines.native.compiling.program import Program
from settled.frontends.cpp.front_end import built_in_names
from settled.studies.resolved import resolve

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"SETTLED_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        for name in [*built_in_names(), model("claims")]:
            sweeps = (resolve({"model": name, "numerics": numerics}) for numerics in (1, 2))
            programs = (Program.at(sweep.experiment, sweep.points[0]) for sweep in sweeps)
            first, second = (
                timed(partial(build_cubin, each, 90, 227 << 10))[0] for each in programs
            )
            print(f"{name.split('/')[-1]}: {first:.1f} s under numerics 1, {second:.1f} s under 2")
