"""The layout of generated C++."""

from collections.abc import Iterable


def block(opening: str, lines: Iterable[str], closing: str = "}") -> str:
    return "\n".join([opening + " {", *(f"    {line}" for line in lines), closing, ""])
