"""Checks the relaxation time that `ising` declares: python benchmarks/burn_in.py gpu, or cpu."""

import math
import sys

from harness import run_job
from settled.engines.native.backends.choice import open_backend
from settled.frontends.cpp.front_end import load_model
from settled.machine import usable_cores
from settled.stats.moments import MOMENTS

MULTIPLES, SETTLED_AFTER = (1, 2, 3), 10


def main(name: str) -> None:
    backend = open_backend(name, usable_cores())
    relaxation = load_model("ising").declaration.relaxation
    bounds = ", ".join(f"{math.exp(-multiple):.3f}" for multiple in MULTIPLES)
    print(f"The magnetisation's bias in standard deviations, to compare with {bounds}")
    for size in (8, 16, 64) if name == "gpu" else (8, 16):
        for temperature in (2, 2.2, 2.269, 2.32, 2.4, 2.6, 3.5):
            params = {"size": size, "temperature": temperature, "sweeps": 1}
            steps = relaxation.evaluate(params)[0]
            found = []
            for multiple in (*MULTIPLES, SETTLED_AFTER):
                config = {"model": "ising", "stop": {"max_samples": 10_000}}
                config["params"] = params | {"warm_up": round(multiple * steps)}
                found.append(run_job(backend, config)[1].sums[MOMENTS][1])
            biases = (f"{(each.mean - found[-1].mean) / found[-1].std:.3f}" for each in found[:-1])
            print(f"size {size}, T {temperature}, relaxation {steps:.0f}: {', '.join(biases)}")


if __name__ == "__main__":
    main(sys.argv[1])
