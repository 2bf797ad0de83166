"""Samples a second on eleven workloads, for settled and for its peers, in one run."""

import argparse
import importlib
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean

from harness import Spread
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.compiling.program import Program
from settled.machine import usable_cores
from settled.studies.resolved import resolve
from workloads import CLASSIC, EVERYDAY, WORKLOADS, Contestant, peer, product, samples_per_second

PEERS = {
    "gpu": ["curand_kernels", "everyday_kernels", "numba_cuda", "jax_jit", "cupy_arrays"],
    "cpu": ["numpy_arrays", "numba_cpu"],
}
MODES = {
    "gpu": [("exact", 2), ("fast", 2), ("exact", 1)],
    "cpu": [("exact", 2), ("exact", 1)],
}

Table = dict[str, dict[str, Spread]]


def measure(contestants: dict[str, dict[str, Contestant]], options: argparse.Namespace) -> Table:
    table: Table = {}
    for name, entries in contestants.items():
        table[name] = row = {
            key: samples_per_second(entries[key], WORKLOADS[key], options.seconds, options.repeats)
            for key in options.workloads
            if key in entries
        }
        cells = (str(row.get(key, "")) for key in options.workloads)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return table


def print_ratios(title: str, own: dict[str, Spread], others: list[dict[str, Spread]]) -> None:
    best = {key: max((row[key].median for row in others if key in row), default=0) for key in own}
    ratios = {key: own[key].median / best[key] for key in own if best[key]}
    cells = (f"{ratios[key]:.2f}" if key in ratios else "" for key in own)
    means = [
        f"{name} {geometric_mean(ratios[key] for key in group):.2f}"
        for name, group in (("the three", CLASSIC), ("the eight", EVERYDAY), ("all", WORKLOADS))
        if group.keys() <= ratios.keys()
    ]
    print(f"| {title} | {' | '.join(cells)} | geometric mean: {', '.join(means)}")


def print_scaling(options: argparse.Namespace) -> None:
    """Against one thread on as many samples, since a longer chunk has longer strands."""
    threads, chosen = usable_cores(), [key for key in options.workloads if key in CLASSIC]
    one, many = open_backend("cpu", 1), open_backend("cpu", threads)
    name = f"settled, {threads} threads"
    together = measure({name: {key: product(many, CLASSIC[key]) for key in chosen}}, options)[name]
    ideal = {}
    for key, rate in together.items():
        _, drawn, taken = product(one, CLASSIC[key])(int(rate.median * options.seconds))
        ideal[key] = Spread([threads * drawn / taken])
    print_ratios(f"scaling to {threads} threads", together, [ideal])


def compile_all(backend: Backend, configs: list[dict[str, object]]) -> None:
    """Into the cache, on every core."""
    programs = [Program.at(sweep.experiment, sweep.points[0]) for sweep in map(resolve, configs)]
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(threads.map(backend.build_code, programs))


def race(device: str, options: argparse.Namespace) -> None:
    backend = open_backend(device, 1)
    modes = {f"settled, {m}, numerics {n}": {"math": m, "numerics": n} for m, n in MODES[device]}
    chosen = {key: WORKLOADS[key] for key in options.workloads}
    compile_all(backend, [w.config | mode for w in chosen.values() for mode in modes.values()])
    print(f"\n{backend.device}; {backend.toolchain}\n| samples a second | {' | '.join(chosen)} |")
    own = {
        name: {key: product(backend, workload, **mode) for key, workload in chosen.items()}
        for name, mode in modes.items()
    }
    ours = measure(own, options)
    if device == "cpu" and usable_cores() > 1:
        print_scaling(options)
    theirs: list[dict[str, Spread]] = []
    for module in PEERS[device] if options.peers is None else options.peers:
        entries = importlib.import_module(f"peers.{module}").contestants()
        rows = {name: {key: peer(f) for key, f in row.items()} for name, row in entries.items()}
        theirs += measure(rows, options).values()
    for name in ours if theirs else ():
        print_ratios(f"{name} / fastest peer", ours[name], theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["gpu", "cpu"], action="append")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--peers", nargs="*", help="modules of peers/; all of them by default")
    parser.add_argument("--seconds", type=float, default=1.0, help="of each timed run")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for chosen_device in arguments.device or ["gpu", "cpu"]:
        race(chosen_device, arguments)
