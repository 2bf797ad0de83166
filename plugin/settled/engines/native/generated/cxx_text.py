"""The layout of generated C++."""

from collections.abc import Iterable


def block(opening: str, lines: Iterable[str], closing: str = "}") -> str:
    return "\n".join([opening + " {", *(f"    {line}" for line in lines), closing, ""])


def constants(ctype: str, **values: object) -> list[str]:
    return [f"constexpr {ctype} {name} = {value};" for name, value in values.items()]


def lookup(function: str, values: Iterable[object]) -> str:
    """A function that gives each value for its number."""
    cases = (f"if (number == {number}) return {value};" for number, value in enumerate(values))
    return block(f"{function}(int number)", [*cases, "return {};"])
