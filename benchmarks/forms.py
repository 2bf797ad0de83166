"""On a GPU: the step form against a plain loop, and the queue form against relaunching."""

from pathlib import Path

import cupy as cp
import numpy as np

from harness import Spread, compare, model, run_job, timed
from peers.nvcc import build
from settled.engines.native.backends.choice import open_gpu
from settled.stats.moments import MOMENTS

SIDE, UNREACHED = 4096, 1 << 30


def relaunched(kernel: cp.RawKernel) -> tuple[cp.ndarray, cp.ndarray]:
    weights = cp.random.randint(1, 10, (SIDE, SIDE), cp.int32).astype(cp.uint8)
    times, changed = cp.full((SIDE, SIDE), UNREACHED, cp.int32), cp.ones(1, cp.int32)
    times[0, 0] = 0
    while int(changed[0]):
        for _ in range(4):  # reading the flag after every launch would leave the GPU idle
            changed.fill(0)
            kernel((SIDE // 32, SIDE // 32), (128,), (times, weights, np.int32(SIDE), changed))
    return times, weights


def solves_bellman(times: cp.ndarray, weights: cp.ndarray) -> bool:
    padded = cp.pad(times, 1, constant_values=UNREACHED)
    best = cp.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]).min(
        axis=0
    )
    return bool((times == best + weights).ravel()[1:].all())


def main() -> None:
    gpu = open_gpu()
    print(gpu.device)
    photons = 2 * 10**9
    step, loop = compare(
        gpu,
        [
            {"model": model(name), "stop": {"max_samples": photons}}
            for name in ("photon", "photon_loop")
        ],
        3,
    )
    print(
        f"{photons:.0e} photons: step {step} s, sample {loop} s, ratio "
        f"{loop.median / step.median:.2f}"
    )

    kernel = build(Path(__file__).parent / "peers/relaunch.cu").get_function("relax")
    times, weights = relaunched(kernel)
    relaunching = Spread([timed(lambda: relaunched(kernel))[0] for _ in range(5)])
    config = {"model": "first_passage", "params": {"size": SIDE}, "stop": {"max_samples": 16}}
    runs = [run_job(gpu, config) for _ in range(3)]
    queue = Spread([seconds / 16 for seconds, _ in runs])
    if (
        not solves_bellman(times, weights)
        or abs(runs[0][1].sums[MOMENTS][0].mean / int(times[-1, -1]) - 1) > 0.01
    ):
        raise RuntimeError("the two methods disagree")
    print(
        f"first passage at {SIDE}: queue {queue} s, relaunching {relaunching} s, ratio "
        f"{relaunching.median / queue.median:.2f}"
    )


if __name__ == "__main__":
    main()
