"""Has another program find the largest of n uniform numbers."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


def external(n: int):
    with tempfile.TemporaryDirectory() as folder:
        numbers = Path(folder, "numbers.txt")
        np.savetxt(numbers, np.random.rand(n), fmt="%.9f")
        return float(subprocess.check_output(["sort", "-n", numbers]).split()[-1])
