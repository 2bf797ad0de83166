"""The portable functions' errors against mpmath. As a program, it prints the table of the docs."""

import os
import sys
import tempfile
from pathlib import Path

import mpmath as mp
import numpy as np

from support.files import model
from support.sweeps import fresh

# Each function's mpmath twin, and the interval of most interest. Every magnitude is tried too.
FUNCTIONS = {
    "exp": (mp.exp, (-110, 90)),
    "exp2": (lambda x: mp.mpf(2) ** x, (-155, 130)),
    "expm1": (mp.expm1, (-2, 2)),
    "log": (mp.log, (0.5, 2)),
    "log2": (lambda x: mp.log(x, 2), (0.5, 2)),
    "log10": (mp.log10, (0.5, 2)),
    "log1p": (mp.log1p, (-1, 2)),
    "pow": (mp.power, (0, 4)),
    "hypot": (mp.hypot, (-9, 9)),
    "sin": (mp.sin, (-100, 100)),
    "cos": (mp.cos, (-100, 100)),
    "tan": (mp.tan, (-100, 100)),
    "sinpi": (mp.sinpi, (-3, 3)),
    "cospi": (mp.cospi, (-3, 3)),
    "asin": (mp.asin, (-1, 1)),
    "acos": (mp.acos, (-1, 1)),
    "atan": (mp.atan, (-3, 3)),
    "atan2": (mp.atan2, (-3, 3)),
    "sinh": (mp.sinh, (-25, 25)),
    "cosh": (mp.cosh, (-25, 25)),
    "tanh": (mp.tanh, (-3, 3)),
    "erf": (mp.erf, (-3, 3)),
    "erfc": (mp.erfc, (-3, 27.5)),
}
BINARY = ("pow", "hypot", "atan2")
# Numerics 1 computes these in double whatever their type, and numerics 2 does not.
REVISED = ("log10", "pow", "hypot", "erf", "erfc")
_SATURATING = ("exp", "exp2", "expm1", "sinh", "cosh", "tanh", "erf", "erfc")


def apply(backend, name, x, y, numerics, math="exact"):
    for path, values in (("x.npy", x), ("y.npy", y)):
        np.save(path, np.asarray(values, float))
    config = {"model": model("functions"), "params": {"function": name, "x": "x.npy", "y": "y.npy"}}
    return fresh(config, backend, range={"stop": len(x)}, numerics=numerics, math=math).events()


def inputs(name, dtype, count):
    rng, info = np.random.default_rng(0), np.finfo(dtype)

    def mixed(low, high):
        top = 10.1 if name in _SATURATING else info.maxexp - 0.01
        exponents = np.concatenate(
            [
                rng.uniform(info.minexp - info.nmant, top, count // 4),
                rng.uniform(-12, min(top, 35), count // 4),
            ]
        )
        wide = rng.choice([-1, 1], len(exponents)) * 2.0**exponents
        return (
            np.concatenate([rng.uniform(low, high, count - len(wide)), wide])
            .astype(dtype)
            .astype(float)
        )

    x = mixed(*FUNCTIONS[name][1])
    if name == "pow":  # exponents that spread the results over the whole range
        x = abs(x)
        return x, (rng.uniform(info.minexp, info.maxexp, count) / np.log2(x)).astype(dtype).astype(
            float
        )
    return x, mixed(*FUNCTIONS[name][1])


def worst_error(backend, name, dtype, count, numerics):
    """In units of the last place."""
    info, worst = np.finfo(dtype), 0.0
    x, y = inputs(name, dtype, count)
    found = apply(backend, name, x, y, numerics)["single" if dtype == np.float32 else "wide"]
    with mp.workprec(120):
        for a, b, value in zip(x, y, found.astype(float), strict=True):
            truth = FUNCTIONS[name][0](*map(mp.mpf, (a, b) if name in BINARY else (a,)))
            if isinstance(truth, mp.mpc):
                error = 0 if np.isnan(value) else np.inf
            elif (name, dtype) == ("exp2", np.float32) and a <= -125.5:  # documented to be zero
                error = 0 if value == 0 else np.inf
            elif abs(truth) > float(info.max):
                error = 0 if value == np.inf * mp.sign(truth) else np.inf
            else:
                exponent = max(mp.frexp(truth)[1] - 1 if truth else info.minexp, info.minexp)
                error = (
                    abs(truth - value) / mp.ldexp(1, int(exponent - info.nmant))
                    if np.isfinite(value)
                    else np.inf
                )
            worst = max(worst, float(error))
    return worst


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(Path(scratch))
        for function in FUNCTIONS:
            errors = (
                worst_error("cpu", function, dtype, int(sys.argv[1]), numerics)
                for dtype, numerics in ((np.float32, 1), (np.float32, 2), (np.float64, 1))
            )
            print(
                f"| `{function}` | " + " | ".join(f"{error:.1f}" for error in errors) + " |",
                flush=True,
            )
