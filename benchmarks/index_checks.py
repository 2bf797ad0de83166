"""What it costs a C++ model to check its indices: python benchmarks/index_checks.py gpu, or cpu."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from harness import compare, model, run_job
from settled.engines.native.backends.choice import open_backend

SECONDS, REPEATS = 0.3, 5
PARAMS = {
    "table": (np.arange(1, 1025) / 1024).tolist(),
    "moves": np.random.default_rng(0).integers(1024, size=(1024, 16)).tolist(),
}


def main(name: str) -> None:
    backend = open_backend(name, 1)
    print(backend.device)
    with tempfile.TemporaryDirectory() as scratch:
        unchecked = shutil.copytree(model("lookup"), Path(scratch, "lookup"))
        with (unchecked / "model.yaml").open("a") as declaration:
            declaration.write("checked: false\n")
        for access in ("one", "chain", "matrix", "search"):
            stop = {"max_samples": 10**9 if name == "gpu" else 10**7}
            configs = [
                {"model": folder, "params": PARAMS | {"access": access}, "stop": stop}
                for folder in (model("lookup"), str(unchecked))
            ]
            for _ in range(2):
                pace = stop["max_samples"] / run_job(backend, configs[1])[0]
                stop["max_samples"] = int(pace * SECONDS)
            checked, plain = compare(backend, configs, REPEATS)
            print(
                f"{access}, {stop['max_samples']:.1e} samples: checked {checked} s, unchecked "
                f"{plain} s, ratio {checked.median / plain.median:.2f}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
