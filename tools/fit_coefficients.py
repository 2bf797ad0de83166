"""Write the portable math's polynomials and the normal table into kernels/include.

Their bits are part of the numerics version: a change here changes every stored result.
Run it from the repository's root, then clang-format the three files.
"""

from collections.abc import Callable
from pathlib import Path

import mpmath as mp
import numpy as np

mp.mp.dps = 80
INCLUDE = Path("kernels/include/settled")
NOTICE = "// Written by tools/fit_coefficients.py.\n#pragma once\n"
FIRST_OCTAVE, PIECES_PER_OCTAVE = -23, 8

Function = Callable[[mp.mpf], mp.mpf]


def evenly(_: mp.mpf) -> mp.mpf:
    return mp.mpf(1)


def rounded(value: mp.mpf, ctype: str) -> float:
    return float(np.float32(float(value))) if ctype == "float" else float(value)


def literal(value: float, ctype: str) -> str:
    mantissa, exponent = value.hex().split("p")
    return f"{mantissa.rstrip('0')}p{exponent}{'f' if ctype == 'float' else ''}"


def fit(
    function: Function,
    low: mp.mpf,
    high: mp.mpf,
    terms: int,
    ctype: str,
    weight: Function = evenly,
) -> list[float]:
    """Least squares on Chebyshev nodes, constant term first.

    One coefficient is rounded at a time, so that the others make up for its rounding.
    """
    count = 4 * terms
    nodes = [(low + high + (high - low) * mp.cospi((i + 0.5) / count)) / 2 for i in range(count)]
    left = [function(x) for x in nodes]
    unit = max(abs(low), abs(high))
    free = list(range(terms))
    coefficients = [0.0] * terms
    while free:
        basis = mp.matrix([[weight(x) * (x / unit) ** k for k in free] for x in nodes])
        weighted = [weight(x) * y for x, y in zip(nodes, left, strict=True)]
        solution = mp.lu_solve(basis, mp.matrix(weighted))
        largest = max(range(len(free)), key=lambda i: abs(solution[i]))
        power = free.pop(largest)
        coefficients[power] = rounded(solution[largest] / unit**power, ctype)
        left = [y - coefficients[power] * x**power for x, y in zip(nodes, left, strict=True)]
    return coefficients


def of_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def flattened_erfc(mapped: mp.mpf) -> mp.mpf:
    x = 4 * (1 + mapped) / (1 - mapped)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)


def erfc_excess(mapped: mp.mpf) -> mp.mpf:
    x = 2 * (1 + mapped) / (1 - mapped)
    return (2 + x) * mp.exp(x * x) * mp.erfc(x) - 1


def series() -> str:
    half_ln2, root2, eighth = mp.log(2) / 2 * 1.001, mp.sqrt(2), (mp.pi / 4 * 1.002) ** 2
    # name: what it approximates, the function, its interval, terms in float and in double
    table = {
        "exp": (
            "(exp(x) - 1 - x) / x^2",
            lambda x: (mp.expm1(x) - x) / x**2,
            -half_ln2,
            half_ln2,
            5,
            11,
        ),
        "exp2": ("2 (2^x - 1) / x", lambda x: 2 * mp.expm1(x * mp.log(2)) / x, -0.5, 0.5, 5, 12),
        "log": (
            "(log(1 + x) - x) / x^2",
            lambda x: (mp.log1p(x) - x) / x**2,
            1 / root2 - 1,
            root2 - 1,
            8,
            0,
        ),
        "atanh": (
            "(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, at x = s^2",
            of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
            0,
            0.0295,
            0,
            8,
        ),
        "sin": (
            "(sin(s) - s) / s^3, at x = s^2",
            of_square(lambda s: (mp.sin(s) - s) / s**3),
            0,
            eighth,
            3,
            6,
        ),
        "cos": (
            "(cos(s) - 1) / s^2, at x = s^2",
            of_square(lambda s: (mp.cos(s) - 1) / s**2),
            0,
            eighth,
            4,
            7,
        ),
        "sinpi": ("sin(pi s) / s, at x = s^2", of_square(lambda s: mp.sinpi(s) / s), 0, 0.25, 5, 9),
        "atan": (
            "(atan(s) - s) / s^3, at x = s^2",
            of_square(lambda s: (mp.atan(s) - s) / s**3),
            0,
            1,
            9,
            21,
        ),
        "erf": ("erf(s) / s, at x = s^2", of_square(lambda s: mp.erf(s) / s), 0, 1, 0, 13),
        "erfc": (
            "(1 + 2 s) exp(s^2) erfc(s), at x = (s - 4) / (s + 4)",
            flattened_erfc,
            -1,
            0.75,
            0,
            24,
        ),
        "reciprocal": ("2 / (2 + x)", lambda x: 2 / (2 + x), 1 / root2 - 1, root2 - 1, 6, 0),
        "log_ratio": (
            "(log((2 + s) / (2 - s)) - s) / s^3 - float(1 / 12), at x = s^2",
            of_square(lambda s: (2 * mp.atanh(s / 2) - s) / s**3 - rounded(1 / 12, "float")),
            0,
            0.118,
            4,
            0,
        ),
        "erf_excess": (
            "erf(s) / s - 1, at x = s^2",
            of_square(lambda s: mp.erf(s) / s - 1),
            0,
            1,
            7,
            0,
        ),
        "log2_erfc": ("log2(erfc(1 + x))", lambda x: mp.log(mp.erfc(1 + x), 2), 0, 3, 7, 0),
        "erfc_excess": (
            "(2 + s) exp(s^2) erfc(s) - 1, at x = (s - 2) / (s + 2)",
            erfc_excess,
            -1,
            0.675,
            11,
            0,
        ),
    }
    # How much an error matters to the function that uses the series, where that varies widely.
    weights: dict[str, Function] = {"log2_erfc": lambda x: mp.erfc(1 + x)}
    text = ""
    for name, (meaning, function, low, high, *terms) in table.items():
        text += f"// {meaning}\n"
        for ctype, count in zip(("float", "double"), terms, strict=True):
            if count:
                fitted = fit(
                    function, mp.mpf(low), mp.mpf(high), count, ctype, weights.get(name, evenly)
                )
                values = ", ".join(literal(c, ctype) for c in fitted)
                if ctype == "double":
                    text += f"SETTLED_TABLE double {name}_terms[] = {{{values}}};\n"
                    values = f"{name}_terms"
                text += (
                    f"SETTLED_INLINE {ctype} {name}_series({ctype} x) "
                    f"{{ return polynomial(x, {values}); }}\n"
                )
        text += "\n"
    return text


def inverse_gamma_bow(centred: mp.mpf) -> mp.mpf:
    t = centred + 0.5
    return (mp.rgamma(1 + t) - 1) / (t * (t - 1))


def normal_depth(w: mp.mpf) -> mp.mpf:
    """The z > 0 whose tail q has -log(4 q (1 - q)) = w."""
    log_tail = -w - mp.log(2 + 2 * mp.sqrt(-mp.expm1(-w)))
    return mp.findroot(lambda z: mp.log(mp.ncdf(-z)) - log_tail, mp.sqrt(2 * w))


def library_series() -> str:
    """As literals: a table would take constant memory from models that never use it."""

    def normal_tail(centre: int, low: float, high: float) -> tuple[str, Function, float, float]:
        return (
            f"|ndtri(p)| / sqrt(2 w) - 1, at x = log(w / {centre})",
            lambda x: normal_depth(centre * mp.exp(x)) / mp.sqrt(2 * centre * mp.exp(x)) - 1,
            mp.log(low / centre),
            mp.log(high / centre),
        )

    table = {
        ("inverse_gamma", 22): (
            "(1 / gamma(1 + t) - 1) / (t (t - 1)), at x = t - 1 / 2",
            inverse_gamma_bow,
            -1,
            1,
        ),
        ("ndtri_centre", 22): (
            "ndtri(p) / (2 p - 1), at x = w - 2, where w = -log(4 p (1 - p))",
            lambda x: normal_depth(x + 2) / mp.sqrt(-mp.expm1(-x - 2)),
            -2,
            2,
        ),
        ("ndtri_near", 26): normal_tail(12, 4, 32),
        ("ndtri_far", 22): normal_tail(150, 32, 745),
    }
    text = ""
    for (name, terms), (meaning, function, low, high) in table.items():
        fitted = fit(function, mp.mpf(low), mp.mpf(high), terms, "double")
        values = ", ".join(literal(c, "double") for c in fitted)
        text += (
            f"// {meaning}\nSETTLED_INLINE double {name}_series(double x) {{\n"
            f"const double terms[] = {{{values}}};\nreturn horner(x, terms);\n}}\n\n"
        )
    return text


def gauss_legendre(points: int = 16) -> str:
    nodes, weights = mp.gauss_quadrature(points, "legendre")
    rows = (
        f"{{{literal(float(node), 'double')}, {literal(float(weight), 'double')}}},"
        for node, weight in zip(nodes, weights, strict=True)
        if node > 0
    )
    return (
        f"// The positive half of the {points} nodes on [-1, 1], with their weights.\n"
        "const double gauss_legendre[][2] = {\n" + "\n".join(rows) + "\n};\n"
    )


def library_coefficients() -> str:
    return (
        f'{NOTICE}#include "settled/math/basic.hpp"\n\nnamespace settled::math {{\n\n'
        f"{library_series()}{gauss_legendre()}\n}} // namespace settled::math\n"
    )


def two_over_pi() -> str:
    words = 21
    with mp.workprec(64 * words + 64):
        bits = int(mp.floor(2 / mp.pi * mp.mpf(2) ** (64 * (words - 1))))
    values = ", ".join(f"0x{bits >> 64 * i & 2**64 - 1:016x}" for i in reversed(range(words)))
    return (
        "// 2 / pi in binary, from the word before the point.\nconst u64 two_over_pi[] = "
        f"{{{values}}};\n"
    )


def normal_table() -> str:
    def quantile(position: mp.mpf) -> mp.mpf:
        return mp.sqrt(2) * mp.erfinv(1 - position / 2**31)

    rows = []
    for octave in range(FIRST_OCTAVE, 31):
        width = mp.mpf(2) ** octave / PIECES_PER_OCTAVE
        for piece in range(PIECES_PER_OCTAVE, 2 * PIECES_PER_OCTAVE):
            cubic = fit(quantile, piece * width, (piece + 1) * width, 4, "float")
            rows.append("{" + ", ".join(literal(c, "float") for c in cubic) + "},")
    return (
        '#include "settled/platform/primitives.hpp"\n\nnamespace settled {\n\n'
        "struct alignas(16) Cubic {\nfloat c0, c1, c2, c3;\n};\n\n"
        f"constexpr int first_normal_piece = (127 - {-FIRST_OCTAVE}) * {PIECES_PER_OCTAVE};\n\n"
        "// The z with P(|Z| > z) = x / 2^31, as a cubic in x for each eighth of an octave.\n"
        "const Cubic normal_table[] = {\n" + "\n".join(rows) + "\n{0, 0, 0, 0},\n};\n\n"
        "} // namespace settled\n"
    )


if __name__ == "__main__":
    (INCLUDE / "math/coefficients.hpp").write_text(
        f'{NOTICE}#include "settled/math/basic.hpp"\n\nnamespace settled::math {{\n\n'
        f"{series()}{two_over_pi()}\n}} // namespace settled::math\n"
    )
    (INCLUDE / "random/normal_table.hpp").write_text(NOTICE + normal_table())
    (INCLUDE / "math/library_coefficients.hpp").write_text(library_coefficients())
