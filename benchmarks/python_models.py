"""Models in plain Python, against their twins in C++ and against the peers."""

import argparse
import importlib
from dataclasses import replace

from harness import model
from settled.engines.native.backends.choice import open_backend
from throughput import compile_all, measure, print_ratios
from workloads import WORKLOADS, peer, product

FUNCTIONS = {
    "pi": "circle",
    "asian": "asian",
    "photon": "photon",
    "ruin": "ruin",
    "epidemic": "epidemic",
}
PEERS = {"gpu": ["numba_cuda", "everyday_kernels"], "cpu": ["numpy_arrays", "numba_cpu"]}


def race(device: str, options: argparse.Namespace) -> None:
    backend = open_backend(device, 1)
    twins = {key: WORKLOADS[key] for key in options.workloads}
    plain = {
        key: replace(twin, config={"model": f"{model('plain.py')}:{FUNCTIONS[key]}"})
        for key, twin in twins.items()
    }
    compile_all(backend, [w.config for w in (*plain.values(), *twins.values())])
    print(f"\n{backend.device}; {backend.toolchain}\n| samples a second | {' | '.join(twins)} |")
    contestants = {
        name: {key: product(backend, workload) for key, workload in row.items()}
        for name, row in (("Python", plain), ("C++", twins))
    }
    for module in PEERS[device] if options.peers is None else options.peers:
        for name, row in importlib.import_module(f"peers.{module}").contestants().items():
            contestants[name] = {key: peer(each) for key, each in row.items()}
    table = measure(contestants, options)
    ours = table.pop("Python")
    for name, row in table.items():
        print_ratios(f"Python / {name}", ours, [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=PEERS)
    parser.add_argument("--workloads", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS))
    parser.add_argument("--peers", nargs="*", help="modules of peers/")
    parser.add_argument("--seconds", type=float, default=1.0, help="of each timed run")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    race(arguments.device, arguments)
