"""What the probes for rare branches and for drifts add to runs that they do not hold back."""

import argparse
from contextlib import ExitStack
from typing import Any
from unittest import mock

from harness import Spread, model, run_chunks, shared_model
from settled.engines.native import chains, engine
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.machine import usable_cores

_POINTS = {"sweep": {"centre": list(range(1, 257))}, "execution": {"chunks_per_job": 256}}


def _branching(p: float, atol: float, **config: Any) -> dict[str, Any]:
    params = {"p": p} | ({} if config else {"centre": 1})
    name = f"{model('deceptive.py')}:harmless"
    return {"model": name, "params": params, "stop": {"atol": atol}, **config}


def _chain(time: float, atol: float) -> dict[str, Any]:
    config = {"model": shared_model("autoregressive"), "params": {"time": time}}
    return config | {"stop": {"atol": atol}}


CASES = {
    "a common branch, 256 points of 65,536 samples": _branching(0.1, 1, **_POINTS),
    "a rare branch, 256 points of 65,536 samples": _branching(1e-6, 1, **_POINTS),
    "a rare branch, 1e8 samples": _branching(1e-6, 2e-4),
    "an AR(1) chain of time 10, to 0.002": _chain(10, 2e-3),
    "an AR(1) chain of time 3,000, as short as it may be": _chain(3000, 10),
    "ising_chain of size 16 at the critical point, to 0.004": {
        "model": "ising_chain",
        "params": {"size": 16, "temperature": 2.269},
        "stop": {"outputs": ["energy"], "atol": 4e-3},
    },
}


def _seconds(backend: Backend, config: dict[str, Any], probed: bool) -> tuple[float, list[int]]:
    with ExitStack() as patches:
        if not probed:
            patches.enter_context(mock.patch.object(chains, "hidden_drifts", return_value={}))
            patches.enter_context(
                mock.patch.object(engine, "has_branches_to_probe", return_value=False)
            )
        seconds, results = run_chunks(backend, config)
    return seconds, [result.samples for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    backend = open_backend(arguments.backend, usable_cores())
    print(f"{backend.device}: seconds without the probes; with them; added")
    for name, config in CASES.items():
        _seconds(backend, config, True)  # compiles
        rounds = [
            [_seconds(backend, config, probed) for probed in (False, True)]
            for _ in range(arguments.repeats)
        ]
        if any(without[1] != probed[1] for without, probed in rounds):
            raise RuntimeError(f"a probe held back {name}")
        without, probed = (Spread([s for s, _ in runs]) for runs in zip(*rounds, strict=True))
        print(f"| {name} | {without} | {probed} | {probed.median / without.median - 1:.0%} |")


if __name__ == "__main__":
    main()
