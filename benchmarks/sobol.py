"""What a Sobol sample costs, and the time to a given precision: sobol.py gpu, or cpu [THREADS]."""

import statistics
import sys
from functools import partial
from importlib.util import find_spec
from typing import Any

from harness import HERE, UNREACHABLE, Spread, compare, model, run_job, shared_model, timed
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.plan.stop_rule import normal_quantile

REPEATS = 5
BRIDGE = shared_model("asian_bridge")
ASIAN_PRICE = 5.83684762
EXAMPLE = HERE.parent / "config/examples/python/asian.py"
# With the samples for a GPU and for a CPU.
COSTS = {
    "pi": ("pi", 2**36, 2**28),
    "Asian, in order": ("asian_option", 2**31, 2**21),
    "Asian, by the bridge": (BRIDGE, 2**30, 2**21),
    "Python's float64, in order": (f"{model('doubles.py')}:asian", 2**30, 2**20),
    "Python's float64, by the bridge": (str(EXAMPLE), 2**29, 2**20),
}


def costs(backend: Backend) -> None:
    for name, (folder, *counts) in COSTS.items():
        samples = counts[backend.name == "cpu"]
        config = {"model": folder, "stop": UNREACHABLE | {"max_samples": samples}}
        plain, even = compare(backend, [config, config | {"sampler": "sobol"}], REPEATS)
        print(
            f"{name}, {samples:.2g} samples: independent {plain} s, Sobol {even} s, "
            f"{even.median / plain.median:.2f} times",
            flush=True,
        )


def _ours(backend: Backend, atol: float, seed: int) -> tuple[float, Any]:
    config = {"model": BRIDGE, "sampler": "sobol", "seeds": [seed], "stop": {"atol": atol}}
    seconds, result = run_job(backend, config)
    (price,) = result.experiment.estimator(result.chunk.point, result.stop.z).estimates(result.sums)
    return seconds, (price.mean, result.samples, price.std)


def _report(name: str, atol: float, runs: list[tuple[float, Any]]) -> float:
    seconds = Spread([each for each, _ in runs])
    errors = ", ".join(f"{(found[0] - ASIAN_PRICE) / atol:+.2f}" for _, found in runs)
    samples = statistics.median(found[1] for _, found in runs)
    print(
        f"{name} to {atol}: {seconds} s, {samples:.3g} samples; errors / atol {errors}", flush=True
    )
    return seconds.median


def against_curand(backend: Backend, atol: float) -> None:
    from peers.curand_kernels import contestants

    runs = [_ours(backend, atol, seed) for seed in range(REPEATS)]
    ours, needed = (
        _report("settled", atol, runs),
        (normal_quantile(0.95) * runs[0][1][2] / atol) ** 2,
    )
    for name, kernels in contestants().items():
        if mean := kernels.get("asian"):
            mean(10**7)
            seconds, (_, samples) = timed(partial(mean, 2 * 10**9))
            theirs = needed * seconds / samples
            print(
                f"{name}: {samples / seconds:.3g} a second, so {theirs:.3g} s for {needed:.2g} "
                f"samples, {theirs / ours:.0f} times as long"
            )


def against_arrays(backend: Backend, threads: int, atol: float) -> None:
    from peers import sobol_arrays

    ours = _report("settled", atol, [_ours(backend, atol, seed) for seed in range(REPEATS)])
    peers = {"SciPy": sobol_arrays.by_scipy}
    if find_spec("qmcpy"):
        peers |= {"QMCPy": sobol_arrays.by_qmcpy, "its own rule": sobol_arrays.by_qmcpy_criterion}
    for name, peer in peers.items():
        peer(1, threads, 0)
        runs = [timed(partial(peer, atol, threads, seed)) for seed in range(REPEATS)]
        print(f"  {_report(name, atol, runs) / ours:.1f} times as long")


if __name__ == "__main__":
    cores = int(sys.argv[2]) if sys.argv[2:] else 1
    device = open_backend(sys.argv[1], cores)
    print(device.device)
    costs(device)
    if device.name == "gpu":
        against_curand(device, 2e-5)
    else:
        against_arrays(device, cores, 2e-4)
