"""Operations on strings that are built at run time. Each is named as the method that it is."""

from . import Array, Number, catchable


def _is_at(text: str, part: str, at: Number) -> bool:
    for place in range(len(part)):  # noqa: SIM110
        if text[at + place] != part[place]:
            return False
    return True


def equal(first: str, second: str) -> bool:
    return len(first) == len(second) and _is_at(first, second, 0)


def order(first: str, second: str) -> int:
    """Negative if the first comes first."""
    for place in range(min(len(first), len(second))):
        if first[place] != second[place]:
            return ord(first[place]) - ord(second[place])
    return len(first) - len(second)


def hashed(text: str) -> int:
    """Python itself runs it for constants and Words, so that all agree."""
    found = 0
    for letter in text:
        found = (found * 131 + ord(letter)) & 0xFFFF_FFFF_FFFF
    return found


def digits(number: int, base: int) -> str:
    text, size, scale = "-" if number < 0 else "", abs(number), 1
    while size // scale >= base:
        scale *= base
    while scale:
        text += "0123456789abcdef"[:base][size // scale % base]
        scale //= base
    return text


def parsed(given: str, base: int = 10) -> int:
    text, found = given.strip(), 0
    start = 1 if text.startswith("-") else 0
    if len(text) == start:
        raise catchable(ValueError("invalid literal for int()"))
    for letter in text[start:]:
        found = found * base + int(letter, base)
    return -found if start else found


def repeated(text: str, times: int) -> str:
    whole = ""
    for _ in range(times):
        whole += text
    return whole


def join(between: str, items: Array, /) -> str:
    whole, is_first = "", True
    for item in items:
        if len(between) and not is_first:
            whole += between
        whole, is_first = whole + item, False
    return whole


def startswith(text: str, start: Array, /) -> bool:
    if isinstance(start, tuple):
        return any(len(x) <= len(text) and _is_at(text, x, 0) for x in start)
    return len(start) <= len(text) and _is_at(text, start, 0)


def endswith(text: str, end: Array, /) -> bool:
    if isinstance(end, tuple):
        return any(len(x) <= len(text) and _is_at(text, x, len(text) - len(x)) for x in end)
    return len(end) <= len(text) and _is_at(text, end, len(text) - len(end))


def find(text: str, part: str, start: int = 0, /) -> int:
    for at in range(max(start + len(text), 0) if start < 0 else start, len(text) - len(part) + 1):
        if _is_at(text, part, at):
            return at
    return -1


def rfind(text: str, part: str, /) -> int:
    for at in range(len(text) - len(part), -1, -1):
        if _is_at(text, part, at):
            return at
    return -1


def index(text: str, part: str, start: int = 0, /) -> int:
    if (at := find(text, part, start)) < 0:
        raise catchable(ValueError("substring not found"))
    return at


def contains(text: str, part: str) -> bool:
    return find(text, part) >= 0


def count(text: str, part: str, /) -> int:
    found = at = 0
    while at + len(part) <= len(text):
        is_here = _is_at(text, part, at)
        found += is_here
        at += max(len(part), 1) if is_here else 1
    return found


def replace(text: str, old: str, new: str, most: int = -1, /) -> str:
    whole, done, start = "", 0, 0
    while most != 0 and (at := find(text, old, start)) >= 0:
        whole += text[done:at]
        whole += new
        done, start, most = at + len(old), at + max(len(old), 1), most - 1
    return whole + text[done:]


def split(text: str, sep: Array = None) -> Array:
    pieces, start = [], 0
    if sep is None:
        for at in range(len(text) + 1):
            if at == len(text) or text[at].isspace():
                if at > start:
                    pieces.append(text[start:at])
                start = at + 1
        return pieces
    if not sep:
        raise catchable(ValueError("empty separator"))
    while (at := find(text, sep, start)) >= 0:
        pieces.append(text[start:at])
        start = at + len(sep)
    pieces.append(text[start:])
    return pieces


def lstrip(text: str, letters: Array = None, /) -> str:
    at = 0
    while at < len(text) and not text[at].strip(letters):
        at += 1
    return text[at:]


def rstrip(text: str, letters: Array = None, /) -> str:
    end = len(text)
    while end and not text[end - 1].strip(letters):
        end -= 1
    return text[:end]


def strip(text: str, letters: Array = None, /) -> str:
    return lstrip(rstrip(text, letters), letters)


def ljust(text: str, width: int, fill: str = " ", /) -> str:
    return text + repeated("".ljust(1, fill), width - len(text))


def rjust(text: str, width: int, fill: str = " ", /) -> str:
    return ljust("", width - len(text), fill) + text


def zfill(text: str, width: int, /) -> str:
    signs = 1 if startswith(text, ("+", "-")) else 0
    return text[:signs] + rjust(text[signs:], width - signs, "0")


def upper(text: str, /) -> str:
    return join("", (letter.upper() for letter in text))


def lower(text: str, /) -> str:
    return join("", (letter.lower() for letter in text))


def translate(text: str, table: Array, /) -> str:
    return join("", (letter.translate(table) for letter in text))


def isdigit(text: str, /) -> bool:
    return len(text) > 0 and all(letter.isdigit() for letter in text)


def isalpha(text: str, /) -> bool:
    return len(text) > 0 and all(letter.isalpha() for letter in text)
