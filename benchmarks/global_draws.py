"""A compiled walk that draws from `np.random` or `random`, beside one that takes `rng`.

Run `global_draws.py gpu`, or `global_draws.py cpu` for one core.
"""

import sys

from harness import compare, model, run_job
from settled.engines.native.backends.choice import open_backend

REPEATS, SECONDS = 5, 0.5
FUNCTIONS = ("with_rng", "with_numpy", "with_random")


def main(name: str) -> None:
    backend = open_backend(name, 1)
    print(backend.device)
    stop = {"max_samples": 10**8 if name == "gpu" else 10**5}
    configs = [{"model": f"{model('walks.py')}:{each}", "stop": stop} for each in FUNCTIONS]
    for _ in range(2):
        stop["max_samples"] = int(stop["max_samples"] * SECONDS / run_job(backend, configs[0])[0])
    spreads = compare(backend, configs, REPEATS)
    for function, spread in zip(FUNCTIONS, spreads, strict=True):
        print(
            f"{function}: {spread} s, {spreads[0].median / spread.median:.3f} of the first's rate"
        )


if __name__ == "__main__":
    main(sys.argv[1])
