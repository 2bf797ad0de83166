"""Memory and manifest of a sweep with 8 MB of prepared table at each point.

python benchmarks/large_tables.py POINTS
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

import settled
from harness import timed


def tabulate(shift: float) -> dict[str, object]:
    return {"table": np.arange(10**6) + shift}


@settled.model(prepare=tabulate)
def look_up(rng, table):  # type: ignore[no-untyped-def]
    return table[rng.integers(len(table))]


def peak_of(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def main(points: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        config = {"sweep": {"shift": {"start": 0, "stop": 1, "num": points}}, "outdir": folder}
        config |= {"stop": {"max_samples": 256}, "plots": {"enabled": False}}
        seconds = timed(lambda: settled.run({"model": look_up} | config, cores=2))[0]
        manifest = Path(folder, "manifest.json").stat().st_size
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    workers = map(peak_of, psutil.Process().children())  # which stay warm
    print(
        f"{points} points: {seconds:.0f} s, manifest {manifest / 1e3:,.0f} kB, peak of the caller "
        f"{own / 1e6:.0f} MB, of the workers {', '.join(f'{x / 1e6:.0f}' for x in workers)} MB"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]))
