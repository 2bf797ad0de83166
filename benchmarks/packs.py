"""The time that sweeps of many small chunks spend in their chunks, on a warm worker."""

import os
import sys
import tempfile
from typing import Any

import settled
from harness import Spread

REPEATS = 3
SWEEPS: dict[str, dict[str, Any]] = {
    "an option surface of 2,500 points": {
        "model": "asian_option",
        "sweep": {
            "strike": {"start": 80, "stop": 120, "num": 50},
            "volatility": {"start": 0.1, "stop": 0.5, "num": 50},
        },
        "stop": {"atol": 0.02},
    },
    "64 temperatures of 64 Ising lattices": {
        "model": "ising",
        "params": {"size": 32},
        "sweep": {"temperature": {"start": 1.5, "stop": 3.5, "num": 64}},
        "stop": {"max_samples": 64},
    },
}

if __name__ == "__main__":
    common = {"numerics": int(sys.argv[1]) if sys.argv[1:] else 2, "plots": {"enabled": False}}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, config in SWEEPS.items():
            _, *results = (
                settled.run(config | common | {"outdir": f"{config['model']}{repeat}"})
                for repeat in range(1 + REPEATS)
            )
            seconds = Spread([each.runs["seconds"].sum() for each in results])
            print(f"{name}, on {results[0].runs['device'][0]}: {seconds} s")
