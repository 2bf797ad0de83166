"""Finds expressions in C++ text by their brackets and operators, so that they can be wrapped.

It knows no types. Where it is misled, the wrapped text does not compile, and nothing is proved.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from settled.frontends.cpp.tokens import placed_tokens

ASSIGNMENTS = frozenset(f"{sign}=" for sign in ("", "<<", ">>", *"+-*/%&|^"))
_HEADS = ("if", "while", "for", "switch", "constexpr")  # whose brackets are no call's
_KEYWORDS = (*_HEADS, "return", "else", "do", "case", "const", "and", "or", "not")
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
_TEMPLATE_ARGUMENT = re.compile(r"\w+|::|[,*&]")


class Item(NamedTuple):
    """A token, or a pair of brackets with what they hold."""

    text: str
    start: int
    end: int
    inner: Sequence["Item"] = ()
    follows_operand: bool = False  # so that `(` is a call's, and `-` is binary

    @property
    def is_call(self) -> bool:
        return self.text == "(" and self.follows_operand


Items = Sequence[Item]


def _ends_operand(items: Items) -> bool:
    if not items or items[-1].text in _KEYWORDS or (len(items) > 1 and _is_condition(items[-2:])):
        return False
    last = items[-1]
    if last.text == "{":
        return last.follows_operand
    return last.text in ("(", "[", "++", "--") or bool(re.match(r"""\.?\w|['"]""", last.text))


def _is_condition(pair: Items) -> bool:
    return pair[0].text in _HEADS and pair[1].text == "("


def _join_template(items: list[Item]) -> None:
    """If they end with something like `uniform<double>`, it becomes one name."""
    if not items or items[-1].text != ">":
        return
    first = len(items) - 2
    while first > 0 and _TEMPLATE_ARGUMENT.fullmatch(items[first].text):
        first -= 1
    if first > 0 and items[first].text == "<" and items[first - 1].text.isidentifier():
        items[first - 1 :] = [items[first - 1]._replace(end=items[-1].end)]


def parsed(text: str) -> Items:
    """Without the preprocessor's lines."""
    directives = [range(*found.span()) for found in _DIRECTIVE.finditer(text)]
    levels: list[list[Item]] = [[]]
    for word, start in placed_tokens(text):
        if any(start in each for each in directives):
            continue
        if word in (")", "]", "}") and len(levels) > 1:
            inner = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(end=start + 1, inner=inner)
            continue
        items = levels[-1]
        if word in ("(", "{", "::"):
            _join_template(items)
        follows = _ends_operand(items) and not (word == "{" and items[-1].text in "([{")
        items.append(Item(word, start, start + len(word), (), follows))
        if word in ("(", "[", "{"):
            levels.append([])
    return levels[0]


def all_under(items: Items) -> Iterator[Item]:
    for item in items:
        yield item
        yield from all_under(item.inner)


def split(items: Items, signs: Collection[str]) -> list[tuple[str, Items]]:
    """At these binary operators. Each part comes with the one before it."""
    parts: list[tuple[str, list[Item]]] = [("", [])]
    for item in items:
        if item.text in signs and (item.follows_operand or item.text == ","):
            parts.append((item.text, []))
        else:
            parts[-1][1].append(item)
    return [(sign, part) for sign, part in parts if part]


def clauses(items: Items) -> Iterator[Items]:
    """What lies between semicolons, commas, blocks, conditions and words such as `return`."""
    clause: list[Item] = []
    for number, item in enumerate(items):
        is_block = item.text == "{" and not item.follows_operand
        is_condition = number and _is_condition(items[number - 1 : number + 1])
        if is_block or is_condition or item.text in (";", ",", "return", "else", "do", *_HEADS):
            yield from filter(None, [clause])
            clause = []
        else:
            clause.append(item)
    yield from filter(None, [clause])
