"""Numbers and truth values, whether they arrive as text or already parsed."""

import math
import re
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from settled.versions import known_numerics

NUMBER = r"[+-]?([0-9]+(_[0-9]+)*\.?|\.[0-9])([0-9]+(_[0-9]+)*)?([eE][+-]?[0-9]{1,4})?"
_NUMBER = re.compile(NUMBER)
_LONGEST_NUMBER = 2000  # any float64, written out in full, is shorter
_LONGEST_SHOWN = 80
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def shortened(value: object) -> str:
    """For a message."""
    text = _spelt(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:20]}… ({len(text):,} characters)"


def quoted(value: object) -> str:
    return f"`{shortened(value)}`"


def _spelt(value: object) -> str:
    # str() refuses an integer of thousands of digits.
    return str(Decimal(value) if type(value) is int else value)


def exact_number(value: object) -> Decimal:
    text = _spelt(value).strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > _LONGEST_NUMBER:
        raise ValueError(f"{quoted(text)} is too long for a number")
    if not _NUMBER.fullmatch(text):
        hint = "; write it with a decimal point and no other separator" if "," in text else ""
        raise ValueError(f"{'nothing' if value is None else quoted(value)} is not a number{hint}")
    return Decimal(text)


def is_spelt_whole(value: object) -> bool:
    """As 10 is, and 10.0 and 1e1 are not."""
    return bool(re.fullmatch(r"[+\-\N{MINUS SIGN}]?[0-9_]+", _spelt(value).strip()))


def whole_number(value: object) -> int:
    number = exact_number(value)
    if number != number.to_integral_value():
        raise ValueError(f"{quoted(value)} is not a whole number")
    if abs(number) > 2**70:
        raise ValueError(f"{quoted(value)} is too large")
    return int(number)


def real_number(value: object) -> float:
    exact = exact_number(value)
    number = float(exact) + 0.0  # -0 and 0 are one value
    if math.isinf(number) or (number == 0 and exact != 0):
        raise ValueError(f"{quoted(value)} is beyond the range of a float64")
    return number


def any_number(value: object) -> int | float:
    """Whole numbers stay exact, however they are spelt."""
    number = exact_number(value)
    whole = number == number.to_integral_value() and abs(number) <= 2**64
    return int(number) if whole else real_number(value)


def truth(value: object) -> bool:
    text = _spelt(value).strip().lower()
    if text not in _TRUE + _FALSE:
        raise ValueError(f"{quoted(value)} is neither true nor false")
    return text in _TRUE


def _or_spelt_out(kind: str) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"type": kind}, {"type": "string", "pattern": f"^{NUMBER}$"}]})


Whole = Annotated[int, BeforeValidator(whole_number), _or_spelt_out("integer")]
Real = Annotated[float, BeforeValidator(real_number), _or_spelt_out("number")]
Number = Annotated[int | float, BeforeValidator(any_number), _or_spelt_out("number")]
Truth = Annotated[bool, BeforeValidator(truth)]
Numerics = Annotated[Whole, AfterValidator(known_numerics)]
