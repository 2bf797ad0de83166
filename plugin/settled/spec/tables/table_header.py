"""Finds a points table's header, and matches its cells with the parameters."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from settled.errors import SettledError, suggestion
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.sheets import Line, Sheet
from settled.spec.text.scalars import truth

LABEL = "label"
# What pandas and R call a column that had no name.
UNNAMED = re.compile(r"|Unnamed: [\d.]+|__index_level_\d+__|\.\.\.\d+")
NUMBER_LIKE = re.compile(r"[+\-\N{MINUS SIGN}]?[.,]?\d[\d.,_]*([eE][+-]?\d+)?%?")

_IDENTIFIER = re.compile(r"(.*[\s_.-])?id|index|name|run|row|case|scenario|x", re.IGNORECASE)
_SEED = re.compile(r"(.*[\s_.-])?seeds?|rep|replicate|replication", re.IGNORECASE)


def advice_on_unknown(name: str, known: Iterable[str]) -> str:
    """For a column, or a row's key, that is no parameter."""
    if _SEED.fullmatch(name):
        return (
            "Seeds are not given row by row: delete the column, and write `seeds: 4` or "
            "`seeds: [11, 12]` in the config. Every point is run with each."
        )
    if _IDENTIFIER.fullmatch(name):
        return f"To keep it in the results, rename it `{LABEL}`; or else delete the column."
    return suggestion(name[:100], known)


def _column_name(cell: str, names: list[str]) -> str | None:
    if cell in names:
        return cell
    if NUMBER_LIKE.fullmatch(cell):  # as most cells are
        return None
    plain = re.sub(r"[\s-]+", "_", cell).lower()
    matches = [name for name in names if name.lower() == plain]
    return matches[0] if len(matches) == 1 else None


class Header(NamedTuple):
    sheet: Sheet
    line: Line
    columns: list[str | None]  # None where the cell names no parameter

    @property
    def place(self) -> str:
        return f"{self.sheet.place}, line {self.line.number}"

    @property
    def known(self) -> int:
        return len(set(self.columns) - {None})

    @property
    def unknown(self) -> list[str]:
        cells = zip(self.line.cells, self.columns, strict=True)
        return [cell for cell, name in cells if not (name or UNNAMED.fullmatch(cell))]

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        """A comment or a sentence may mention more parameters than the header has."""
        is_prose = bool(self.unknown) and (self.line.is_comment or self.line.delimiter == " ")
        is_plain = not (self.line.is_comment or (self.unknown and self.known == 1))
        return not is_prose, is_plain, self.known, -len(self.unknown)


def _is_value_of(parameter: Parameter, word: str, is_pair: bool) -> bool:
    with suppress(ValueError):
        return truth(word) is not None
    is_text = is_pair and not parameter.is_number
    return bool(NUMBER_LIKE.fullmatch(word.rstrip("."))) or word in parameter.choices or is_text


def _refuse_values_above(header: Header, params: Mapping[str, Parameter]) -> None:
    """What stands above the header is dropped, so it must not be something that was meant."""
    above = (line for line in header.sheet.opening if line.number < header.line.number)
    titles = list({line.number: line for line in above if not line.is_comment}.values())
    texts = [(line.delimiter or ",").join(filter(None, line.cells)) for line in titles]
    numbers = {name for name, parameter in params.items() if parameter.is_number}
    numeric = [i for i, name in enumerate(header.columns) if name in numbers]
    for line, text, below in zip(titles, texts, [*texts[1:], ""], strict=False):
        place = f"{header.sheet.place}, line {line.number}"
        for name, parameter in params.items():
            # `rate,0.9`, or `rate = 0.9` within a title, or a name with its value below it.
            spelt = re.escape(name).replace("_", "[ _-]") + r"(?: ?[(\[].{0,20}?[)\]])?"
            setting = rf"(?:(?:^|[,;|\t]){spelt}[\s:=,;|]+|\b{spelt} *[:=]\s*)([^\s,;|()]+)"
            for found in re.finditer(setting, f"{text}\n{below}", re.IGNORECASE):
                is_pair = found[0] == text and bool(re.search(r"[:=,;|\t]", text))
                word = found[1].strip("\"'")
                if found.start() < len(text) and _is_value_of(parameter, word, is_pair):
                    raise SettledError(
                        f"{place}: `{name}` is given a value above the header (line "
                        f"{header.line.number}). Give it under `params` or as a column, or start "
                        "the line with # if it is only a remark."
                    )
        is_as_wide = len(line.cells) == len(header.columns)
        if numeric and is_as_wide and all(NUMBER_LIKE.fullmatch(line.cells[i]) for i in numeric):
            raise SettledError(
                f"{place}: this looks like a row, and stands above the header (line "
                f"{header.line.number}). Move it down, or start it with #."
            )


def find_header(path: Path, sheets: list[Sheet], params: Mapping[str, Parameter]) -> Header:
    """The line that names the most parameters."""
    names = list(dict.fromkeys([*params, LABEL]))
    candidates = (
        Header(sheet, line, [_column_name(cell, names) for cell in line.cells])
        for sheet in sheets
        for line in sheet.opening
    )
    headers = [each for each in candidates if each.known]
    header = max(headers, key=lambda each: each.rank, default=None)
    if header is None or (header.line.is_comment and len(header.unknown) > header.known):
        raise SettledError(
            f"{path} has no header row with any of these columns: {', '.join(names)}. Add a first "
            f"line that names the columns in their order, as np.savetxt(..., "
            f'header="{" ".join(names[:2])}") does.'
        )
    for other in (each for each in headers if each.place != header.place and not each.unknown):
        if other.sheet is not header.sheet or (header.line.is_comment and other.known > 1):
            raise SettledError(
                f"{header.place}, and also {other.place}, could be the header. Delete one of "
                "them, or hide its sheet."
            )
    for name in filter(None, header.columns):
        if header.columns.count(name) > 1:
            raise SettledError(f"{header.place}: the column `{name}` appears twice.")
    _refuse_values_above(header, params)
    return header
