"""The library functions' errors against mpmath. As a program, it prints the table of the docs."""

import os
import sys
import tempfile

import mpmath as mp
import numpy as np
from scipy import special

from support.files import model
from support.sweeps import fresh

COLUMN = {np.float32: "single", np.float64: "wide"}
ORDINARY = 1e-6  # a smaller probability is in the far tail
_MPMATH_IS_QUICK_BELOW = 300


def apply(backend, name, *arguments, **changes):
    rows = np.zeros((len(arguments[0]), 3))
    rows[:, : len(arguments)] = np.transpose(arguments)
    np.save("bits.npy", rows.ravel().view(np.uint64))
    config = {"model": model("library_functions"), "params": {"function": name, "bits": "bits.npy"}}
    return fresh(config, backend, range={"stop": len(rows)}, **changes).events()


def _by_quadrature(log_density, start, mode):
    """The masses below and above `start` of a log-concave law, where mpmath's series are slow."""
    direction, top = (-1 if start < mode else 1), log_density(start)
    step = mp.mpf(1)
    while log_density(start + direction * step) < top - 4:
        step /= 2
    edges = [0, 1]
    while log_density(start + direction * step * edges[-1]) > top - 50:
        edges.append(2 * edges[-1])

    def height(at):
        with mp.workprec(160):
            return mp.exp(log_density(start + direction * step * at) - top)

    with mp.workprec(64):
        area = mp.quad(height, edges, method="gauss-legendre")
    tail = area * step * mp.exp(top)
    return (tail, 1 - tail)[::-direction]


def gamma_tails(a, x):
    if a < _MPMATH_IS_QUICK_BELOW:
        return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)
    scale = mp.loggamma(a)
    return _by_quadrature(lambda s: a * s - mp.exp(s) - scale, mp.log(x), mp.log(a))


def beta_tails(a, b, odds):
    """At x = odds / (1 + odds)."""
    if max(a, b) < _MPMATH_IS_QUICK_BELOW and 1e-20 < odds < 1e20:
        lower = mp.betainc(a, b, 0, odds / (1 + odds), regularized=True)
        return lower, 1 - lower
    scale = mp.log(mp.beta(a, b))
    return _by_quadrature(
        lambda s: a * s - (a + b) * mp.log(1 + mp.exp(s)) - scale, mp.log(odds), mp.log(a / b)
    )


def stdtr(df, t):
    tail = beta_tails(df / 2, mp.mpf(0.5), df / t**2)[0] / 2
    return tail if t < 0 else 1 - tail


def student_density(df, t):
    return (1 + t * t / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5)


FORWARD = {
    "lgamma": lambda x: mp.loggamma(x).real,
    "tgamma": mp.gamma,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "asinh": mp.asinh,
    "acosh": mp.acosh,
    "atanh": mp.atanh,
    "ndtr": mp.ncdf,
    "gammainc": lambda a, x: gamma_tails(a, x)[0],
    "gammaincc": lambda a, x: gamma_tails(a, x)[1],
    "betainc": lambda a, b, x: beta_tails(a, b, x / (1 - x))[0],
    "stdtr": stdtr,
}
# A quantile's truth is one step of Newton's from the value found, with this law and density.
INVERSE = {"ndtri": (mp.ncdf, mp.npdf), "stdtrit": (stdtr, student_density)}
NAMES = [*FORWARD, *INVERSE]
WITH_SHAPES = ("gammainc", "gammaincc", "betainc", "stdtr", "stdtrit")


def inputs(name, dtype, count):
    """Columns of arguments inside the domain, with shapes from 1e-6 to 1e12."""
    rng, info = np.random.default_rng(0), np.finfo(dtype)

    def either(*choices):
        return np.choose(rng.integers(len(choices), size=count), choices)

    def between(low, high):
        return rng.uniform(low, high, count)

    def decades(low=None, high=None):
        return 10 ** between(
            low or np.log10(info.tiny), np.log10(info.max) if high is None else high
        )

    def shape():
        return either(decades(-1, 3), decades(-6, 12))

    sign, a, b = either(-1, 1), shape(), shape()
    chance = either(between(0, 1), decades(high=0), 1 - decades(-7, 0))
    deviations = either(between(-5, 5), between(-38, 38))
    match name:
        case "lgamma":
            columns = [either(between(0, 3), between(-30, 30), decades(), -decades(high=5))]
        case "tgamma":
            columns = [
                either(between(-5, 5), between(-35, 35), between(-185, 172), decades(high=0))
            ]
        case "cbrt" | "asinh":
            columns = [sign * either(between(0, 3), decades(), decades(-9, 10))]
        case "acosh":
            columns = [1 + either(between(0, 3), decades(-7), decades(-7, 10))]
        case "atanh":
            columns = [sign * chance]
        case "ndtr":
            columns = [deviations]
        case "ndtri":
            columns = [chance]
        case "gammainc" | "gammaincc":
            columns = [
                a,
                either(abs(a + deviations * np.sqrt(a)), a * decades(-2, 1), decades(-3, 3)),
            ]
        case "betainc":
            spread = np.sqrt(1 / np.maximum(a, 0.3) + 1 / np.maximum(b, 0.3))
            near = special.expit(np.log((a + 0.3) / (b + 0.3)) + deviations * spread)
            columns = [a, b, either(near, near, chance).clip(info.tiny, 1 - info.epsneg)]
        case "stdtr":
            columns = [a, either(deviations, deviations, sign * decades(-9))]
        case _:
            columns = [either(decades(-1, 3), decades(-2, 12)), chance]
    return [column.astype(dtype).astype(float) for column in columns]


def _truth(name, arguments, value, largest):
    if name in FORWARD:
        return FORWARD[name](*arguments)
    (law, density), (*shapes, p) = INVERSE[name], arguments
    if np.isinf(value):  # right only if the quantile lies beyond the largest number
        edge = mp.sign(value) * largest
        return 2 * edge if (p - law(*shapes, edge)) * edge > 0 else edge
    return value + (p - law(*shapes, mp.mpf(value))) / density(*shapes, mp.mpf(value))


def worst_errors(name, dtype, count):
    """In units of the last place: outside the far tails, and anywhere."""
    info, columns = np.finfo(dtype), inputs(name, dtype, count)
    found = apply("cpu", name, *columns)[COLUMN[dtype]].astype(float)
    ordinary = anywhere = 0.0
    with mp.workprec(160):
        for value, *arguments in zip(found, *columns, strict=True):
            if name.endswith("gamma") and arguments[0] <= 0 and arguments[0] % 1 == 0:
                continue
            assert not np.isnan(value), arguments
            truth = _truth(name, list(map(mp.mpf, arguments)), value, mp.mpf(float(info.max)))
            # Beside its zeros on the negative axis, lgamma's error is absolute.
            size = max(abs(truth), 1 if name == "lgamma" and arguments[0] < 0 else float(info.tiny))
            if size > float(info.max):
                error = 0.0 if value == np.inf * mp.sign(truth) else np.inf
            else:
                error = float(abs(truth - value) / mp.ldexp(1, mp.frexp(size)[1] - 1 - info.nmant))
            chance = arguments[-1] if name in INVERSE else truth
            if name not in WITH_SHAPES or chance > ORDINARY:
                ordinary = max(ordinary, error)
            anywhere = max(anywhere, error)
    return ordinary, anywhere


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for function in NAMES:
            rows = int(sys.argv[1]) // (10 if function in WITH_SHAPES else 1)
            errors = (
                worst_errors(function, np.float32, rows)[1],
                *worst_errors(function, np.float64, rows),
            )
            print(f"| `{function}` | " + " | ".join(f"{e:.1f}" for e in errors) + " |", flush=True)
