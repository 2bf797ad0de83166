"""Checks the config's `plots` against the model, and reads its reference table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from settled.errors import SettledError, require_known
from settled.spec.config.plots import Plots
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.points.values import typed_value
from settled.spec.tables.points_table import read_points_table
from settled.spec.tables.table_header import LABEL

ERROR_SUFFIX = "_error"
REFERENCE = "reference"

_MOST_ROWS = 10_000
_REAL = Parameter(type="float64")


def is_mathematics(label: str) -> bool:
    dollars = label.count("$") - label.count(r"\$")
    return dollars > 0 and dollars % 2 == 0


def _refuse_unknown(key: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        require_known(name, known, f"plots.{key}: the model has no `{name}`.")


def _refuse_bad_mathematics(name: str, label: str) -> None:
    from matplotlib.mathtext import MathTextParser  # Matplotlib takes a second to import

    try:
        MathTextParser("path").parse(label)
    except ValueError as error:
        raise SettledError(f"plots.labels.{name}: {str(error).splitlines()[-1]}.") from None


def _reference_rows(
    plots: Plots, declaration: Declaration, solved: str | None
) -> list[dict[str, Any]]:
    quantities = declaration.quantities
    numbers = [*declaration.axis_names, *quantities, *(n + ERROR_SUFFIX for n in quantities)]
    # A curve of theory may run between a parameter's whole values, and past its limits.
    columns = dict.fromkeys(numbers, _REAL) | {
        name: _REAL if each.is_number and each.type != "bool" else each
        for name, each in declaration.params.items()
        if not each.is_array
    }
    if isinstance(plots.reference, str):
        rows = read_points_table(Path(plots.reference).expanduser(), columns).rows
    else:
        rows = {f"plots.reference, row {n}": row for n, row in enumerate(plots.reference or (), 1)}
    if len(rows) > _MOST_ROWS:
        raise SettledError(
            f"plots.reference has {len(rows):,} rows, and the limit is {_MOST_ROWS:,}."
        )
    columns[LABEL] = Parameter(type="text")
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    _refuse_unknown(REFERENCE, names, list(columns))
    if not set(names) & {*quantities, solved}:
        raise SettledError(
            f"plots.reference needs a column of values: {', '.join(quantities[:9])}."
        )
    return [
        {
            n: typed_value(columns[n], cell, f"{place}: {n}")
            for n, cell in row.items()
            if cell is not None
        }
        for place, row in rows.items()
    ]


def resolved_plots(plots: Plots, declaration: Declaration, solved: str | None) -> Plots:
    """With the reference's rows in place of its file. `solved` is the parameter of `solve`."""
    axes, quantities = [*declaration.params, LABEL], declaration.quantities
    for key, hint in (("x", ""), ("color", " It names the parameter that tells curves apart.")):
        if (name := getattr(plots, key)) is not None:
            require_known(name, axes, f"plots.{key}: the model has no parameter `{name}`.{hint}")
    _refuse_unknown("outputs", plots.outputs or (), quantities)
    others = [*declaration.axis_names, *declaration.tallies, "events", REFERENCE]
    _refuse_unknown("labels", plots.labels, [*axes, *quantities, *others])
    if plots.x and plots.x == plots.color:
        raise SettledError("plots: `x` and `color` must name different parameters.")
    for name, label in plots.labels.items():
        if is_mathematics(label):
            _refuse_bad_mathematics(name, label)
    if plots.reference is None:
        return plots
    return plots.model_copy(update={REFERENCE: _reference_rows(plots, declaration, solved)})
