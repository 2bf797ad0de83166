"""The coverage study's cases for what a config can ask: differences, tails and crossings."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from support.coverage.runs import table_of
from support.files import model

_AT_ONCE = 50  # repeats that share a store


@dataclass(frozen=True)
class Question:
    truth: float
    config: dict[str, Any]
    params: dict[str, float] = field(default_factory=dict)


def _stopped(text: str, truth: float, stop: dict[str, float], **config: Any) -> Question:
    params = config.pop("params", {})
    stop = {"outputs": ["asked"], "min_samples": 4096, **stop}
    return Question(truth, {"derived": {"asked": text}, "stop": stop, **config}, params)


def _lognormal(level: float) -> tuple[float, float]:
    """The quantile, and the mean above it."""
    edge = stats.norm.ppf(level)
    return math.exp(edge), math.exp(0.5) * stats.norm.sf(edge - 1) / (1 - level)


def _tail(kind: str, level: float, rtol: float, shift: float = 0) -> Question:
    text = f"{kind}(x, {level}{', weight=w' * bool(shift)})"
    truth = _lognormal(level)[kind == "tail_mean"]
    return _stopped(text, truth, {"rtol": rtol}, params={"shift": shift})


def _counted(kind: str, level: float, **stop: float) -> Question:
    law = stats.poisson(4)
    edge, counts = law.ppf(level), np.arange(100)
    excess = law.pmf(counts) @ np.maximum(counts - edge, 0) / (1 - level)
    return _stopped(f"{kind}(count, {level})", edge + excess * (kind == "tail_mean"), stop)


def _call_price(scale: float) -> float:
    """The mean of max(scale x - 1, 0)."""
    d = math.log(scale)
    return scale * math.exp(0.5) * stats.norm.cdf(d + 1) - stats.norm.cdf(d)


def _solved(output: str, equals: float, truth: float, tolerance: float, **solve: Any) -> Question:
    solve = {"for": "scale", "between": [0.1, 4], "output": output, "equals": equals, **solve}
    config = {"solve": solve | {"tolerance": tolerance}}
    return Question(truth, config | {"stop": {"min_samples": 256, "max_samples": 1 << 20}})


_BUMPS = {"variants": {"up": {"scale": 1.2}, "down": {"scale": 0.8}}}
_STEP = stats.poisson.cdf(7, 4)  # at this level the count's quantile goes from 7 to 8
_UP, _DOWN = _call_price(1.2), _call_price(0.8)

QUESTIONS = {
    "paired difference": _stopped("up.call - down.call", _UP - _DOWN, {"rtol": 0.01}, **_BUMPS),
    "paired second difference": _stopped(
        "up.call - 2 * call + down.call", _UP - 2 * _call_price(1) + _DOWN, {"rtol": 0.1}, **_BUMPS
    ),
    "paired difference of two chances": _stopped(
        "up.above - down.above",
        stats.norm.cdf(math.log(1.2)) - stats.norm.cdf(math.log(0.8)),
        {"rtol": 0.02},
        **_BUMPS,
    ),
    "median": _tail("quantile", 0.5, 0.01),
    "0.999 quantile": _tail("quantile", 0.999, 0.05),
    "0.99 quantile of a count": _counted("quantile", 0.99, atol=0.4),
    "a count's quantile, 1e-4 from a step": _counted(
        "quantile", _STEP + 1e-4, atol=0.4, max_samples=1 << 22
    ),
    "weighted 0.99999 quantile": _tail("quantile", 0.99999, 0.005, shift=4),
    "0.999 tail mean": _tail("tail_mean", 0.999, 0.05),
    "0.99 tail mean of a count": _counted("tail_mean", 0.99, rtol=0.01),
    "weighted 0.99999 tail mean": _tail("tail_mean", 0.99999, 0.005, shift=4),
    "crossing of a mean": _solved("call", _call_price(1.7), 1.7, 0.05),
    "crossing of a chance of 1e-2": _solved(
        "above", 0.01, math.exp(stats.norm.ppf(0.01)), 0.004, between=[0.01, 1]
    ),
    "crossing beside a grid point": _solved("call", _call_price(2.0501), 2.0501, 0.05),
    "first integer": _solved("any", 0.5, 14, 1, between=[1, 40], **{"for": "tries"}),
}


def _rows(question: Question, repeats: range, backend: str) -> pd.DataFrame:
    config = {"model": model("questions"), "params": question.params}
    config |= {"sweep": {"repeat": list(repeats)}, **question.config}
    if "solve" in config:
        return table_of(config, "solutions", backend)
    return table_of(config, "summary", backend).query("output == 'asked'")


def outcomes(question: Question, repeats: int, backend: str = "cpu") -> dict[str, float]:
    """Shares of the runs. One with no interval does not cover."""
    batches = (range(repeats)[first : first + _AT_ONCE] for first in range(0, repeats, _AT_ONCE))
    rows = pd.concat(_rows(question, batch, backend) for batch in batches)
    return {
        "covered": (
            (rows["ci_low"] <= question.truth) & (question.truth <= rows["ci_high"])
        ).mean(),
        "stopped": rows["status"].isin(["converged", "doubtful", "solved"]).mean(),
        "doubtful": (rows["status"] == "doubtful").mean(),
    }
