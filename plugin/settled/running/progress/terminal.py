"""Tables on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from settled.results.text.text_table import TextTable


def console(*, stderr: bool = False) -> Console:
    """Where there is no terminal, nothing is wrapped."""
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not plain.is_terminal:
        plain.width = 1000
    return plain


def as_rich(content: TextTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in content.header:
        table.add_column(Text(name), overflow="fold")
    for row in content.rows:
        table.add_row(*map(Text, row))
    return table


def print_table(content: TextTable, rest: str = "") -> None:
    console().print(as_rich(content))
    if content.left_out:
        print(f"… and {content.left_out:,} more rows{rest}.")
