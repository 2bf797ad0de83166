"""Builds a hand-written kernel with nvcc."""

import subprocess
import tempfile
from pathlib import Path

import cupy as cp


def build(source: Path, *options: str) -> cp.RawModule:
    with tempfile.TemporaryDirectory() as scratch:
        cubin, architecture = f"{scratch}/peer.cubin", cp.cuda.Device().compute_capability
        subprocess.run(
            ["nvcc", "-cubin", f"-arch=sm_{architecture}", *options, source, "-o", cubin],
            check=True,
        )
        module = cp.RawModule(path=cubin)
        module.compile()
        return module
