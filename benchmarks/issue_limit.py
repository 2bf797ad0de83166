"""How near each kernel is to the GPU's instruction-issue limit, by Nsight Compute."""

import csv
import subprocess
import sys

from settled.engine.choice import open_gpu
from workloads import WORKLOADS, product

SAMPLES = {"pi": 2**38, "asian": 2**32, "photon": 2**32}
METRICS = ["smsp__issue_active.avg.pct_of_peak_sustained_elapsed", "smsp__inst_executed.sum"]
CASES = [(name, mode) for name in WORKLOADS for mode in ("exact", "fast")]

if sys.argv[1:] == ["launch"]:
    gpu = open_gpu()
    for name, mode in CASES:
        product(gpu, WORKLOADS[name].model, mode)(SAMPLES[name])
else:
    command = [
        "ncu",
        "--clock-control",
        "none",
        "--csv",
        "--metrics",
        ",".join(METRICS),
        sys.executable,
        __file__,
        "launch",
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))
    for number, (name, mode) in enumerate(CASES):
        values = {
            row["Metric Name"]: float(row["Metric Value"].replace(",", ""))
            for row in rows
            if row["ID"] == str(number)
        }
        busy, instructions = (values[metric] for metric in METRICS)
        print(
            f"{name}, {mode}: {busy:.0f}% of issue slots, "
            f"{32 * instructions / SAMPLES[name]:.1f} lane slots a sample"
        )
