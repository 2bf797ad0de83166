"""Numbers for people: each value rounded to its error."""

import math
from decimal import Decimal


def _missing(value: float | None) -> bool:
    return value is None or math.isnan(value)


def with_error(value: float | None, error: float | None) -> str:
    """To the error's second digit."""
    if value is None or _missing(value):
        return ""
    if error == math.inf and math.isfinite(value):
        return f"{value:.4g} ± inf"
    if error is None or not 0 < error < math.inf or math.isinf(value):
        return f"{value:.10g}"
    place = int(f"{error:.1e}".split("e")[1]) - 1
    exponent = int(f"{max(abs(value), error):e}".split("e")[1])
    if -4 < exponent < 6 or exponent - place > 7:
        digits = max(0, -place)
        return f"{round(value, -place) + 0.0:.{digits}f} ± {round(error, -place):.{digits}f}"
    digits = max(0, exponent - place)
    scaled, margin = (Decimal(number).scaleb(-exponent) for number in (value, error))
    return f"({scaled:.{digits}f} ± {margin:.{digits}f})e{exponent}"


def with_interval(mean: float | None, low: float | None, high: float | None) -> str:
    if mean is None or low is None or high is None or _missing(low) or _missing(high):
        return with_error(mean, None)
    if mean == low == 0 < high:
        return f"< {high:.2g}"
    return with_error(mean, max(high - mean, mean - low))


def with_ends(value: float | None, low: float | None, high: float | None) -> tuple[str, str]:
    """A value, and its interval, to the second digit of that one's width."""
    if value is None or _missing(value):
        return "", ""
    if low is None or high is None or _missing(low) or _missing(high):
        return f"{value:.10g}", ""
    if not math.isfinite(high - low):
        return f"{value:.4g}", f"{low:.4g} to {high:.4g}"
    whole = all(float(number).is_integer() for number in (value, low, high))
    digits = 0 if whole or high == low else max(0, 1 - math.floor(math.log10(high - low)))
    return f"{value:.{digits}f}", f"{low:.{digits}f} to {high:.{digits}f}"


def count(value: float) -> str:
    return f"{value:,.0f}" if value < 1e7 else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "?"
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def size(count: float) -> str:
    """Of bytes."""
    for unit, length in (("PB", 1e15), ("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if count >= length:
            return f"{count / length:,.1f} {unit}"
    return f"{count / 1e3:.0f} kB"
