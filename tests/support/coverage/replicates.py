"""How often stopped runs cover the truth with Sobol points, with controls and with chains."""

import argparse
import math
import multiprocessing
from dataclasses import dataclass
from statistics import NormalDist, fmean, median
from typing import Any, NamedTuple

from settled.machine import usable_cores
from support.coverage.runs import chunks_of
from support.files import model

ASIAN_PRICE = 5.83684762
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Case:
    config: dict[str, Any]
    truth: float
    tolerances: tuple[float, ...]
    output: str = "x"


class Outcome(NamedTuple):
    covered: float
    converged: float
    samples: float  # the median that were drawn
    saving: float  # the median, against independent samples without controls


def _sobol(name: str, **params: object) -> dict[str, Any]:
    # The least count is lowered, so that the tolerance decides.
    return {"model": name, "params": params, "sampler": "sobol", "stop": {"min_samples": 1024}}


def _integrand(name: str, **params: object) -> dict[str, Any]:
    return _sobol(model("integrands"), integrand=name, **params)


def _chain(least: int = 32, chains: int = 32, **params: float) -> dict[str, Any]:
    stop = {"min_length": least}
    return {"model": model("autoregressive"), "params": params, "chains": chains, "stop": stop}


def _in_cpython(**params: float) -> dict[str, Any]:
    return {"model": model("autoregressive.py"), "engine": "python", "params": params, "stop": {}}


_CALL = math.exp(0.125) * NormalDist().cdf(0.5) - 0.5
_CONTROLLED = _integrand("call", sigma=0.5) | {"controls": {"x": {"control": "exp(sigma**2 / 2)"}}}
SOBOL_CASES = {
    "Ishigami function": Case(_integrand("ishigami"), 3.5, (2.5e-3, 4e-4, 1e-4)),
    "quarter circle": Case(_integrand("quarter_circle"), math.pi / 4, (2e-3, 6e-4, 2.2e-4)),
    "Asian call, 64 steps in order": Case(
        _sobol("asian_option"), ASIAN_PRICE, (0.04, 0.016, 0.006), "price"
    ),
    "the same by the bridge": Case(
        _sobol(model("asian_bridge")), ASIAN_PRICE, (0.016, 0.004, 0.0013), "price"
    ),
    "event of chance 2e-4": Case(_integrand("event"), 2e-4, (2.5e-4, 1e-4, 3e-5)),
    "lognormal, sigma 1": Case(
        _integrand("lognormal", sigma=1), math.exp(0.5), (0.012, 4e-3, 1.2e-3)
    ),
    "lognormal, sigma 1.5": Case(_integrand("lognormal"), math.exp(1.125), (0.13, 0.05, 0.018)),
    "lognormal, sigma 2": Case(_integrand("lognormal", sigma=2), math.exp(2), (1.2, 0.5, 0.25)),
    "a call with a control": Case(_CONTROLLED, _CALL, (2.5e-3, 6e-4, 2e-4), "x.controlled"),
    "the same, independent samples": Case(
        _CONTROLLED | {"sampler": "random"}, _CALL, (2.5e-3, 1e-3, 5e-4), "x.controlled"
    ),
}
# Only the tests of mixing hold a run back at the first tolerance.
CHAIN_CASES = {
    **{
        f"time {time}": Case(_chain(time=time), 0, (10, 0.06, 0.03))
        for time in (1, 3, 10, 30, 100, 300)
    },
    "time 300 under noise of 10": Case(_chain(time=300, noise=10), 0, (10, 0.3, 0.1)),
    "the same, 512 chains": Case(_chain(chains=512, time=300, noise=10), 0, (10, 0.3, 0.1)),
    "the same, 32 chains of 1,024 steps": Case(_chain(1024, time=300, noise=10), 0, (10, 0.3, 0.1)),
    "time 1e5 under noise of 100, likewise": Case(_chain(1024, time=1e5, noise=100), 0, (10, 3, 1)),
    "time 3 in CPython": Case(_in_cpython(time=3), 0, (10,)),
    "time 30 in CPython": Case(_in_cpython(time=30), 0, (10,)),
}
CASES = SOBOL_CASES | CHAIN_CASES


def outcome(case: Case, tolerance: float, seeds: int, backend: str = "cpu") -> Outcome:
    stop = case.config["stop"] | {"outputs": [case.output], "atol": tolerance}
    config = case.config | {"seeds": seeds, "stop": stop}
    results = chunks_of(config, backend)
    estimator = results[0].experiment.estimator(results[0].chunk.point, results[0].stop.z)
    covered, savings = [], []
    for result in results:
        found = {each.name: each for each in estimator.estimates(result.sums)}
        own, plain = found[case.output], found[case.output.partition(".")[0]]
        covered.append(own.interval[0] <= case.truth <= own.interval[1])
        savings.append((_Z * plain.std / own.half_width) ** 2 / result.drawn)
    converged = fmean(result.status == "converged" for result in results)
    return Outcome(fmean(covered), converged, median(r.drawn for r in results), median(savings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--backend", default="cpu", help="the last case of chains needs `gpu`")
    arguments = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool(usable_cores()) as pool:
        pending = {
            name: [
                pool.apply_async(
                    outcome, (CASES[name], tolerance, arguments.seeds, arguments.backend)
                )
                for tolerance in CASES[name].tolerances
            ]
            for name in arguments.case or CASES
        }
        print("At three tolerances: covered; converged; samples drawn; saving")
        for name, row in pending.items():
            covered, converged, samples, savings = zip(*(cell.get() for cell in row), strict=True)
            cells = [
                *([f"{100 * share:.1f}" for share in shares] for shares in (covered, converged)),
                [f"{count:,.0f}" for count in samples],
                [f"{saving:.3g}" for saving in savings],
            ]
            print(f"| {name} | {' | '.join(' / '.join(cell) for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
