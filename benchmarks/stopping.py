"""Seconds from a TERM to the end of `settled run`, checkpoint included, for each built-in model."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from settled.frontends.cpp.front_end import built_in_names

for name in built_in_names():
    with tempfile.TemporaryDirectory() as scratch:
        config = {"model": name, "stop": {"max_samples": 10**15}}
        Path(scratch, "config.json").write_text(json.dumps(config))
        command = [sys.executable, "-m", "settled", "run", "config.json"]
        with subprocess.Popen(command, cwd=scratch, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not any(
                Path(scratch).glob("results/store/live/*.json")
            ):
                time.sleep(0.05)
            process.terminate()
            signalled = time.perf_counter()
        seconds = time.perf_counter() - signalled
        if not any(Path(scratch).glob("results/store/models/*/segments/*.parquet")):
            raise RuntimeError(f"{name} left no checkpoint")
        print(f"{name}: {seconds:.2f} s", flush=True)
