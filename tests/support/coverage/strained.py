"""The coverage study's cases in which a simple interval fails. Each must cover, or else warn."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist

import pandas as pd

from support.coverage.runs import table_of
from support.files import model

_FIXED = {"max_samples": 16384}


@dataclass(frozen=True)
class Case:
    params: dict[str, float]
    table: str
    rows: str  # a query
    truth: float
    stop: dict[str, object] = field(default_factory=_FIXED.copy)
    seeds: int = 1


def _derived(name: str, mu: float, truth: float, atol: float = 0) -> Case:
    stop = {"outputs": [name], "atol": atol, "min_samples": 4096} if atol else _FIXED
    return Case({"mu": mu}, "summary", f"output == '{name}'", truth, stop)


def _quantile(level: float, shift: float) -> Case:
    truth = NormalDist().inv_cdf(level)
    return Case({"shift": shift}, "quantiles", f"probability == {level}", truth)


def _tally(rate: float, seeds: int) -> Case:
    return Case({"rate": rate}, "tallies", "bin == 0", rate, {"max_samples": 2048}, seeds)


# At 16,384 samples the standard error of x is 0.0078.
CASES = {
    **{
        f"x² at {mu}, stopped": _derived("square", mu, mu**2, atol=1.9e-4)
        for mu in (0, 0.008, 0.016, 0.032)
    },
    "abs(x) at 0.005, stopped": _derived("size", 0.005, 0.005, atol=0.02),
    "y / x at 0.004": _derived("ratio", 0.004, 250),
    "y / x at 0.03": _derived("ratio", 0.03, 1 / 0.03),
    "y / x at 0.1, stopped": _derived("ratio", 0.1, 10, atol=1.5),
    "log(abs(x)) at 0.03": _derived("logarithm", 0.03, math.log(0.03)),
    "exp(200 x) at 0": _derived("growth", 0, 1),
    "twice a Pareto 4/3": _derived("twice", 1, 8),
    **{f"weighted median, shift {shift}": _quantile(0.5, shift) for shift in (1, 2, 3, 4)},
    "weighted 0.999 quantile, shift 3": _quantile(0.999, 3),
    **{f"tally, {seeds} seeds": _tally(0.5, seeds) for seeds in (2, 4)},
    "tally of 4 hits a seed, 3 seeds": _tally(0.002, 3),
}


def rows_of(case: Case, repeats: int, backend: str = "cpu") -> pd.DataFrame:
    config = {"model": model("strained"), "params": case.params, "stop": case.stop}
    config |= {"sweep": {"repeat": list(range(repeats))}, "seeds": case.seeds}
    return table_of(config, case.table, backend).query(case.rows)


def shares(case: Case, repeats: int, backend: str = "cpu") -> dict[str, float]:
    """Of the rows. One with no interval claims nothing, so it does not miss."""
    rows = rows_of(case, repeats, backend)
    missed = (rows["ci_low"] > case.truth) | (rows["ci_high"] < case.truth)
    warned = rows["warnings"] != "" if "warnings" in rows else pd.Series(False, rows.index)
    return {
        "no interval": rows["ci_low"].isna().mean(),
        "missed": missed.mean(),
        "warned": warned.mean(),
        "missed with no warning": (missed & ~warned).mean(),
    }
