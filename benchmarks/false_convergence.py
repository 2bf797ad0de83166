"""How often a run ends `converged` and misses, on models that deceive a stop rule."""

import argparse
import math
import tempfile
from typing import NamedTuple

import settled
from harness import model


class Case(NamedTuple):
    function: str
    params: dict[str, float]
    truth: float
    tolerance: dict[str, float]
    cap: float = 1e7


def _pareto(shape: float, rtol: float) -> Case:
    return Case("pareto", {"shape": shape}, shape / (shape - 1), {"rtol": rtol})


def _lognormal(sigma: float, rtol: float) -> Case:
    return Case("lognormal", {"sigma": sigma}, math.exp(sigma**2 / 2), {"rtol": rtol})


CASES = {
    **{f"jump of chance {p}": Case("jump", {"p": p}, 1.1, {"rtol": 0.01}) for p in (1e-5, 1e-6)},
    **{f"Pareto {shape}": _pareto(shape, 0.1) for shape in (1.2, 1.5, 1.7, 2, 2.5, 3)},
    **{f"lognormal, sigma {sigma}": _lognormal(sigma, 0.3) for sigma in (4, 3, 2, 1.5, 1)},
    **{
        f"drift of time {time:g}": Case("drift", {"time": time}, 1, {"atol": 0.02})
        for time in (1e3, 1e4, 1e5)
    },
}


def shares(case: Case, seeds: int, backend: str = "auto") -> dict[str, float]:
    """Of the runs. The last two show what calling some of them `doubtful` selects."""
    with tempfile.TemporaryDirectory() as scratch:
        rows = settled.run(
            f"{model('deceptive.py')}:{case.function}",
            params=case.params,
            seeds=seeds,
            stop=case.tolerance | {"max_samples": case.cap},
            outdir=scratch,
            plots={"enabled": False},
            execution={"backend": backend},
        ).chunks
    missed = ~((rows["ci_low"] <= case.truth) & (case.truth <= rows["ci_high"]))
    converged = rows["status"] == "converged"
    errors = rows["mean"] / case.truth - 1
    return {
        **{name: (rows["status"] == name).mean() for name in ("converged", "doubtful")},
        "converged and missed": (converged & missed).mean(),
        "missed, of the converged": missed[converged].mean(),
        "mean error of the converged": errors[converged].mean(),
        "mean error of all": errors.mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--case", choices=CASES, action="append")
    arguments = parser.parse_args()
    for number, name in enumerate(arguments.case or CASES):
        found = shares(CASES[name], arguments.seeds)
        if not number:
            print(f"| case, in percent | {' | '.join(found)} |")
        cells = ("" if math.isnan(share) else f"{100 * share:.1f}" for share in found.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
