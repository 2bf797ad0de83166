"""Finds a points table's header, and matches its cells with the parameters."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from settled.errors import SettledError, suggestion
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.sheets import SPACES, Line, Sheet
from settled.spec.text.scalars import quoted, truth

LABEL = "label"
# What pandas and R call a column that had no name.
UNNAMED = re.compile(r"|Unnamed: [\d.]+|__index_level_\d+__|\.\.\.\d+")
NUMBER_LIKE = re.compile(r"[+\-\N{MINUS SIGN}]?[.,]?\d[\d.,_]*([eE][+-]?\d+)?%?")

_LINES_SEARCHED = 50
_COMMENTS_SEARCHED = 1000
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
    plain = re.sub(r"[\s-]+", "_", cell).lower()
    matches = [name for name in names if name.lower() == plain]
    return matches[0] if len(matches) == 1 else None


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    line: Line
    columns: list[str | None]  # None where the cell names no parameter

    @cached_property
    def known(self) -> int:
        return len(set(self.columns) - {None})

    @cached_property
    def unknown(self) -> list[str]:
        cells = zip(self.line.cells, self.columns, strict=True)
        return [cell for cell, name in cells if not (name or UNNAMED.fullmatch(cell))]

    @property
    def rank(self) -> tuple[bool, int, int]:
        """A comment or a sentence may mention more parameters than the header has."""
        if self.unknown and (self.line.is_comment or self.sheet.delimiter == SPACES):
            return False, not self.line.is_comment, self.known - len(self.unknown)
        return True, self.known, -len(self.unknown)

    def fits(self, cells: list[str], params: Mapping[str, Parameter]) -> bool:
        """Whether the cells could be a row."""
        return len(cells) == len(self.columns) and all(
            NUMBER_LIKE.fullmatch(cell)
            for name, cell in zip(self.columns, cells, strict=True)
            if name and name in params and params[name].is_number
        )


def _opening(sheet: Sheet) -> list[Line]:
    lines: list[Line] = []
    comments = 0
    try:
        for line in sheet.lines():
            comments += line.is_comment
            if not line.is_comment or comments <= _COMMENTS_SEARCHED:
                lines.append(line)
            if len(lines) - min(comments, _COMMENTS_SEARCHED) > _LINES_SEARCHED:
                break
    except SettledError:
        # Another delimiter may pair the quotes. If this one is right, the rows will fail too.
        if not lines and sheet.delimiter in (None, ","):
            raise
    return lines


def _best(path: Path, headers: list[Header]) -> Header:
    if any(not (each.line.is_comment or each.unknown) for each in headers):
        headers = [each for each in headers if not each.line.is_comment]
    best = max(headers, key=lambda each: each.rank)
    for other in headers:
        if other.unknown or best.unknown:
            continue
        if other.sheet.place != best.sheet.place:
            raise SettledError(
                f"{best.sheet.place}, and also{other.sheet.place.removeprefix(f'{path},')}, has a "
                "table of points. Hide or delete one of them."
            )
        if best.line.is_comment and other.known > 1 and other.line.number != best.line.number:
            raise SettledError(
                f"{path}: lines {best.line.number} and {other.line.number} could each be the "
                "header. Delete one, or take the # from the right one."
            )
    return best


def _is_value_of(parameter: Parameter, word: str, is_pair: bool) -> bool:
    if NUMBER_LIKE.fullmatch(word.rstrip(".,")) or word in parameter.choices:
        return True
    with suppress(ValueError):
        return truth(word) is not None
    return is_pair and not parameter.is_number


def _refuse_values_above(
    header: Header, titles: list[Line], params: Mapping[str, Parameter]
) -> None:
    """What stands above the header is dropped, so it must not be something that was meant."""
    place, between = header.sheet.place, " " if header.sheet.delimiter == SPACES else "\t"
    texts = [between.join(filter(None, line.cells)) for line in titles]
    has_numbers = any(name and name in params and params[name].is_number for name in header.columns)
    for line, text, below in zip(titles, texts, [*texts[1:], ""], strict=False):
        for name, parameter in params.items():
            spelt = re.escape(name).replace("_", "[ _-]") + r"( ?[(\[][^\t]{0,20}[)\]])?"
            # `rate,0.9`, or `rate = 0.9` within a title, or a name with its value below it.
            setting = (
                rf"(?:(?:^|\t){spelt}(?P<a>[\s:=,;]+)|\b{spelt} *(?P<b>[:=])\s*)(?P<value>\S+)"
            )
            for found in re.finditer(setting, f"{text}\n{below}", re.IGNORECASE):
                alone = found[0] == text and found["a"] != " "
                word = found["value"].strip("()\"',;")
                if found.start() < len(text) and _is_value_of(parameter, word, alone):
                    raise SettledError(
                        f"{place}, line {line.number}: `{name}` is given a value above the header "
                        f"(line {header.line.number}). Give it under `params` or as a column, or "
                        "start the line with # if it is only a remark."
                    )
        if has_numbers and header.fits(line.cells, params):
            raise SettledError(
                f"{place}, line {line.number}: this looks like a row, and stands above the header "
                f"(line {header.line.number}). Move it down, or start it with #."
            )


def _sheet_of_rows(
    header: Header, openings: dict[Sheet, list[Line]], params: Mapping[str, Parameter]
) -> Sheet:
    """NumPy writes a header as it was typed, and one name alone shows no delimiter."""
    if header.sheet.delimiter and (header.line.is_comment or len(header.columns) == 1):
        for sheet in (header.sheet, *openings):
            below = (line for line in openings[sheet] if line.number > header.line.number)
            cells = next((line.cells for line in below if not line.is_comment), [])
            if header.fits(cells, params) or header.fits(cells[1:], params):
                return sheet
    return header.sheet


def find_header(path: Path, sheets: list[Sheet], params: Mapping[str, Parameter]) -> Header:
    """The line, and the sheet or the delimiter, by which the most columns are recognised."""
    names = list(dict.fromkeys([*params, LABEL]))
    openings = {sheet: _opening(sheet) for sheet in sheets}
    candidates = [
        Header(sheet, line, [_column_name(cell, names) for cell in line.cells])
        for sheet, lines in openings.items()
        for line in lines
    ]
    headers = [each for each in candidates if each.known]
    header = _best(path, headers) if headers else None
    if header is None or (header.line.is_comment and len(header.unknown) > header.known):
        raise SettledError(
            f"{path} has no header row with any of these columns: {', '.join(names)}. Add a first "
            f"line that names the columns in their order, as np.savetxt(..., "
            f'header="{" ".join(names[:2])}") does.'
        )
    place = f"{header.sheet.place}, line {header.line.number}"
    for name in filter(None, header.columns):
        if header.columns.count(name) > 1:
            raise SettledError(f"{place}: the column `{name}` appears twice.")
    above = [line for line in openings[header.sheet] if line.number < header.line.number]
    _refuse_values_above(header, [line for line in above if not line.is_comment], params)
    return Header(_sheet_of_rows(header, openings, params), header.line, header.columns)


def unknown_column(header: Header, cell: str, params: Mapping[str, Parameter]) -> SettledError:
    return SettledError(
        f"{header.sheet.place}, line {header.line.number}: {quoted(cell)} is not a parameter. "
        + advice_on_unknown(cell, dict.fromkeys([*params, LABEL]))
    )
