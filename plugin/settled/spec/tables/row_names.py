"""The column in which pandas and R number or name a table's rows."""

import re
from collections.abc import Mapping

from settled.spec.declaration.parts import Parameter
from settled.spec.tables.sheets import SPACES, Line
from settled.spec.tables.table_header import NUMBER_LIKE, Header

# As reset_index() and read.csv name it.
INDEX_NAMES = ("index", "level_0", "X")

_DECIMAL_COMMA = re.compile(r"(^|,)[+-]?\d+,\d+(,|$)")
_SPACED_THOUSANDS = re.compile(r"(^| )[+-]?\d{1,3} \d{3}\b")


def counts_rows(cells: list[str]) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def could_name_rows(cell: str) -> bool:
    """A fraction is rather the value of a parameter whose name has been lost."""
    return cell.isdigit() or not NUMBER_LIKE.fullmatch(cell)


def _may_be_split_numbers(rows: list[Line], delimiter: str | None) -> bool:
    """`1,5` and `2,5` may be rows 1 and 2, or one and a half and two and a half."""
    if delimiter == SPACES:
        return all(_SPACED_THOUSANDS.search(" ".join(row.cells)) for row in rows)
    texts = (",".join(row.cells) for row in rows)
    return delimiter == "," and all(_DECIMAL_COMMA.search(t) and "." not in t for t in texts)


def header_omits_row_names(
    header: Header, rows: list[Line], params: Mapping[str, Parameter]
) -> bool:
    """R's write.table does. So the rows have a cell too many, as they have after some mistakes."""
    first, width = header.columns[0], len(header.columns)
    if not (first and header.columns[-1] and header.sheet.delimiter):
        return False
    if any(len(row.cells) != width + 1 for row in rows) or not any(row.cells[-1] for row in rows):
        return False
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names) or not all(map(could_name_rows, names)):
        return False
    if first in params and params[first].is_number and not any(map(NUMBER_LIKE.match, names)):
        return True
    if all(row.starts_quoted for row in rows) and all(map(str.isdigit, names)):
        return True
    doubtful = len(rows) == 1 or _may_be_split_numbers(rows, header.sheet.delimiter)
    return counts_rows(names) and not doubtful
