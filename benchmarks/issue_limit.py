"""How near each kernel is to the GPU's instruction-issue limit, by Nsight Compute."""

import csv
import subprocess
import sys

from settled.engines.native.backends.choice import open_gpu
from throughput import compile_all
from workloads import WORKLOADS, product

# A tenth to a third of a second each.
SAMPLES = {
    "pi": 2**38,
    "asian": 2**32,
    "photon": 2**31,
    "heston": 2**28,
    "ising": 2**15,
    "ruin": 2**30,
    "dose": 2**31,
    "spectrum": 2**36,
    "epidemic": 2**28,
    "weighted": 2**35,
    "curve": 2**30,
}
METRICS = [
    "smsp__issue_active.avg.pct_of_peak_sustained_elapsed",
    "smsp__inst_executed.sum",
    "smsp__thread_inst_executed.sum",
]
CASES = [(name, {"math": mode}) for name in WORKLOADS for mode in ("exact", "fast")]


def launch() -> None:
    gpu = open_gpu()
    for name, mode in CASES:
        product(gpu, WORKLOADS[name], **mode)(SAMPLES[name])


def profile() -> None:
    compile_all(open_gpu(), [WORKLOADS[name].config | mode for name, mode in CASES])
    options = ["--clock-control", "none", "--csv", "--metrics", ",".join(METRICS)]
    command = ["ncu", *options, "--kernel-name", "settled_run", sys.executable, __file__, "launch"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    launches: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        value = float(row["Metric Value"].replace(",", ""))
        launches.setdefault(row["ID"], {})[row["Metric Name"]] = value
    if len(launches) != len(CASES):
        raise RuntimeError(f"{len(CASES)} cases took {len(launches)} launches:\n{output}")
    for (name, mode), values in zip(CASES, launches.values(), strict=True):
        busy, of_warps, of_lanes = (values[metric] for metric in METRICS)
        print(
            f"{name}, {mode['math']}: {busy:.0f}% of issue slots, {of_lanes / of_warps:.0f} lanes "
            f"active, {32 * of_warps / SAMPLES[name]:.1f} lane slots a sample"
        )


if __name__ == "__main__":
    launch() if sys.argv[1:] == ["launch"] else profile()
