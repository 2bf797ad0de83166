"""The examples with objects, a dict and recursion: compiled, in CPython, and in Numba."""

import argparse
import importlib
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from harness import HERE, timed
from settled.engines.gpus.devices import visible_devices
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.compiling.program import Program
from settled.machine import usable_cores
from settled.studies.resolved import resolve
from workloads import Answer, Contestant, Workload, component, peer, product, samples_per_second

Sample = Callable[..., dict[str, float]]

FOLDER = HERE.parent / "config/examples/python"


def _example(name: str, place: int, truth: float, std: float, **params: float) -> Workload:
    config = {"model": str(FOLDER / f"{name}.py"), "params": params}
    return Workload(config, [Answer(component(place), truth, std, 1e-3)], least_samples=16)


# By function and output. tests/running/test_python_examples.py has the exact solutions.
EXAMPLES = {
    ("call_centre", "abandoned"): _example("call_centre", 1, 141.251497, 25, agents=8),
    ("outbreak", "size"): _example("agents", 0, 85.37655, 76, chance=0.12),
    ("branching", "size"): _example("branching", 0, (1.4**13 - 1) / 0.4, 310, children=1.4),
}
_FILLING_A_GPU = 2**20  # samples; a few take as long as one on each of its threads
PARTS = ("cpython", "numba", "cpu", "gpu")


def with_numba(names: dict[str, Any], function: str) -> Sample:
    """Only decorators are added."""
    import numba

    text, number = numba.types.unicode_type, numba.float64
    specs = {
        "Customer": {"arrival": number, "duration": number, "patience": number},
        "Person": {"state": text},
    }
    for name in names.keys() & specs.keys():
        names[name] = numba.experimental.jitclass(specs[name])(names[name])
    for name in names.keys() & {function, "family"}:
        names[name] = numba.njit(names[name])
    return names[function]  # type: ignore[no-any-return]


def looped(part: str, function: str, output: str) -> Contestant:
    """Numba compiles the loop too, as each call into it takes some microseconds."""
    config = EXAMPLES[function, output].config
    names = vars(importlib.reload(importlib.import_module(Path(config["model"]).stem)))
    given = inspect.signature(names[function]).bind(np.random.default_rng(1), **config["params"])
    given.apply_defaults()
    sample = with_numba(names, function) if part == "numba" else names[function]

    def mean(count: int, *arguments: Any) -> float:
        total = 0.0
        for _ in range(count):
            total += sample(*arguments)[output]
        return total / count

    loop = with_numba({"mean": mean}, "mean") if part == "numba" else mean
    return peer(lambda count: (loop(count, *given.args), count))


def build(part: str, key: tuple[str, str]) -> str:
    backend = open_backend(part, 1)
    translating, sweep = timed(lambda: resolve(EXAMPLES[key].config))
    program = Program.at(sweep.experiment, sweep.points[0])
    compiling, _ = timed(lambda: backend.build_code(program))
    return f"{key[0]}, {part}: {translating:.2f} s to translate, {compiling:.1f} s to compile"


def race(parts: list[str], seconds: float, repeats: int) -> None:
    backends = {part: open_backend(part, 1) for part in parts if part in ("cpu", "gpu")}
    for backend in backends.values():
        print(f"{backend.device}; {backend.toolchain}")
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as processes:
        for built in [processes.submit(build, part, key) for part in backends for key in EXAMPLES]:
            print(built.result(), flush=True)
    for key, workload in EXAMPLES.items():
        first = None
        for part in parts:
            contestant = (
                product(backends[part], workload) if part in backends else looped(part, *key)
            )
            if part == "numba" and (refusal := numbas_refusal(contestant)):
                print(f"{key[0]}, numba: refused ({refusal})")
                continue
            least = _FILLING_A_GPU if part == "gpu" else workload.least_samples
            rate = samples_per_second(
                contestant, replace(workload, least_samples=least), seconds, repeats
            )
            first = first or (part, rate.median)
            ratio = f"{rate.median / first[1]:,.1f} times {first[0]}"
            print(f"{key[0]}, {part}: {rate} samples a second, {ratio}", flush=True)


def numbas_refusal(contestant: Contestant) -> str:
    from numba.core.errors import NumbaError

    try:
        contestant(1)
    except NumbaError as error:
        return " ".join(str(error).split("\n")[1:3]).strip()
    return ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    usual = list(PARTS if visible_devices() else PARTS[:-1])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=usual)
    parser.add_argument("--seconds", type=float, default=0.5, help="of each timed run")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    sys.path.append(str(FOLDER))
    with tempfile.TemporaryDirectory() as cache:
        os.environ |= {"SETTLED_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        race(arguments.parts, arguments.seconds, arguments.repeats)
