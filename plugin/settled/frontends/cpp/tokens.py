"""C++ text as its preprocessing tokens, which is all that a compiler makes of it.

These are translation phases 2 and 3 of C++17. The result names stored work, so it must not depend
on which compiler a machine has.
"""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
      (?P<comment> //(?:\\\n|[^\n])* | /\*.*?\*/ )
    | (?P<space> [ \t\f\v]+ )
    | (?P<literal> (?:u8|[uUL])? (?:
          R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
        | "(?:\\.|[^"\\\n])*"
        | '(?:\\.|[^'\\\n])*'
      ) \w* )
    | \.?\d (?:[eEpP][+-]|'\w|[\w.])*
    | [\w$]+
    | %:%: | \.\.\. | <<= | >>= | ->\* | \#\# | :: | \.\* | -> | \+\+ | -- | << | >> | && | \|\|
    | [-+*/%^&|=!<>]= | <: | :> | <% | %> | %:
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_HASHES = ("#", "%:")
_PLACES = {"__LINE__", "__builtin_LINE", "__builtin_COLUMN"}
# Compilers differ on whether these end a line.
_DOUBTFUL_LINE_END = re.compile(r"\\[ \t]+\n|\r")


def blanked(text: str, *, literals: bool) -> str:
    """Without comments, and optionally without strings and characters; positions stay."""

    def replace(token: re.Match[str]) -> str:
        gone = token["comment"] or (literals and token["literal"])
        return re.sub(r"[^\n]", " ", token[0]) if gone else token[0]

    return _TOKEN.sub(replace, text)


def placed_tokens(text: str) -> Iterator[tuple[str, int]]:
    """Each with its position."""
    for token in _TOKEN.finditer(text):
        if not (token["comment"] or token[0].isspace()):
            yield token[0], token.start()


def _lines(text: str) -> Iterator[list[str]]:
    line: list[str] = []
    spaced = False
    for token in _TOKEN.finditer(text.replace("\\\n", "") + "\n"):
        if token[0] == "\n":
            yield line
            line = []
        elif not (token["comment"] or token["space"]):
            # `#define F(x)` takes an argument, and `#define F (x)` does not.
            names_macro = len(line) == 3 and line[0] in _HASHES and line[1] == "define"
            line.append(" (" if names_macro and spaced and token[0] == "(" else token[0])
        spaced = bool(token["comment"] or token["space"])


def tokens_of(text: str) -> list[str] | None:
    """None if the program could tell two layouts of the same tokens apart."""
    if _DOUBTFUL_LINE_END.search(text) or ("\\\n" in text and 'R"' in text):
        return None
    tokens = []
    for line in _lines(text):
        if _PLACES.intersection(line) or any(token in _HASHES for token in line[1:]):
            return None  # it uses a line's number, or turns a macro's argument into text
        tokens += [*line, "\n"] if line and line[0] in _HASHES else line
    return tokens
