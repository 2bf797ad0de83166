"""Decimal commas in a table."""

import re

from settled.errors import SettledError
from settled.spec.text.scalars import quoted

_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def settle_decimal_mark(
    rows: dict[str, dict[str, str]], numeric: list[str], delimiter: str
) -> None:
    """Rewrites decimal commas as points, and refuses a number that could be read two ways."""
    cells = [(place, row, name) for place, row in rows.items() for name in numeric if name in row]
    certain = [row[name] for _, row, name in cells if not _MAYBE_THOUSANDS.fullmatch(row[name])]
    commas = any(_DECIMAL_COMMA.fullmatch(text) for text in certain)
    points = any("." in text and "," not in text for text in certain)
    for place, row, name in cells:
        text = row[name]
        if "," in text:
            doubtful = points or not commas
        else:
            doubtful = "." in text and (commas or (delimiter == ";" and not points))
        if doubtful and (_MAYBE_THOUSANDS.fullmatch(text) or (commas and points)):
            raise SettledError(
                f"{place}: {name}: in {quoted(text)} the mark could be a decimal mark or a "
                "thousands separator. Use one decimal mark throughout, no thousands separators, "
                "and where it is a decimal mark add a trailing zero."
            )
        if _DECIMAL_COMMA.fullmatch(text):
            row[name] = text.replace(",", ".")
