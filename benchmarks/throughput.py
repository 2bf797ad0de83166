"""Samples a second on three workloads, for settled and for its peers, in one run."""

import argparse
import importlib
from statistics import geometric_mean

from harness import Spread
from settled.engine.choice import open_backend
from settled.engine.cpu import usable_cores
from workloads import WORKLOADS, Contestant, peer, product, samples_per_second

GPU_PEERS = ["peers.curand_kernels", "peers.numba_cuda", "peers.jax_jit", "peers.cupy_arrays"]
CPU_PEERS = ["peers.numpy_arrays", "peers.numba_cpu"]

# It uses settled's own technique, which kernels of this kind seldom do, so it has its own ratio.
REFILLING = "cuRAND XORWOW, fast math, lane refill"

Table = dict[str, dict[str, Spread]]


def measure(contestants: dict[str, dict[str, Contestant]], seconds: float, repeats: int) -> Table:
    table: Table = {}
    for name, entries in contestants.items():
        table[name] = {
            key: samples_per_second(entry, WORKLOADS[key], seconds, repeats)
            for key, entry in entries.items()
        }
        print(
            f"| {name} | " + " | ".join(str(table[name].get(key, "")) for key in WORKLOADS) + " |",
            flush=True,
        )
    return table


def print_ratios(title: str, own: dict[str, Spread], others: Table) -> None:
    ratios = [
        own[key].median / max(row[key].median for row in others.values() if key in row)
        for key in WORKLOADS
    ]
    print(
        f"| {title} | "
        + " | ".join(f"{ratio:.2f}" for ratio in ratios)
        + f" | geometric mean {geometric_mean(ratios):.2f}"
    )


def print_scaling(
    alone: dict[str, Contestant], together: dict[str, Spread], threads: int, seconds: float
) -> None:
    """Against one thread on as many samples, since a longer chunk has longer strands."""
    ideal = {}
    for key, rate in together.items():
        _, drawn, taken = alone[key](int(rate.median * seconds))
        ideal[key] = Spread([threads * drawn / taken])
    print_ratios(f"scaling to {threads} threads", together, {"": ideal})


def race(device: str, with_peers: bool, seconds: float, repeats: int) -> None:
    threads = [1] if device == "gpu" else sorted({1, usable_cores()})
    modes = ["exact", "fast"] if device == "gpu" else ["exact"]
    own = {}
    for count in threads:
        backend = open_backend(device, count)
        for mode in modes:
            name = f"settled, {mode}" + (
                f", {count} thread{'s' * (count > 1)}" if device == "cpu" else ""
            )
            own[name] = {
                key: product(backend, workload.model, mode) for key, workload in WORKLOADS.items()
            }
    print(
        f"\n{backend.device}; {backend.toolchain}\n| samples a second | {' | '.join(WORKLOADS)} |"
    )
    ours = measure(own, seconds, repeats)
    first, last = next(iter(ours)), next(reversed(ours))
    if device == "cpu":
        print_scaling(own[first], ours[last], threads[-1], seconds)
    if not with_peers:
        return
    theirs: Table = {}
    for module in GPU_PEERS if device == "gpu" else CPU_PEERS:
        entries = importlib.import_module(module).contestants()
        theirs |= measure(
            {name: {key: peer(f) for key, f in row.items()} for name, row in entries.items()},
            seconds,
            repeats,
        )
    for name in ours if device == "gpu" else [first]:
        print_ratios(
            f"{name} / fastest peer",
            ours[name],
            {k: row for k, row in theirs.items() if k != REFILLING},
        )
        if device == "gpu":
            print_ratios(f"{name} / fastest, counting lane refill", ours[name], theirs)
    if device == "gpu":
        print_ratios(
            f"{first} / cuRAND Philox",
            ours[first],
            {k: row for k, row in theirs.items() if "Philox" in k},
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["gpu", "cpu"], action="append")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--seconds", type=float, default=1.0, help="of each timed run")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for chosen in arguments.device or ["gpu", "cpu"]:
        race(chosen, not arguments.no_peers, arguments.seconds, arguments.repeats)
