"""A results folder's tables and plots."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from settled.errors import SettledError
from settled.plan.plot_wishes import resolved_plots
from settled.results.tables.as_xarray import as_dataset
from settled.results.tables.manifest import partial_notice
from settled.results.tables.result_tables import ResultTables
from settled.results.text.table import answer_table
from settled.spec.config.overrides import overlaid
from settled.spec.config.plots import Plots
from settled.spec.from_python import wishes_from
from settled.store.bookkeeping.plan_file import current_plan, open_plan
from settled.store.folders import Folders

_MOST_SHOWN = 30


class Results(ResultTables):
    """A results folder as it was when this was made. Later runs do not change it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._plots = self.manifest["config"].get("plots", {})
        # A change to `plots` alone leaves the manifest as it was.
        with suppress(SettledError):
            if plan := current_plan(Folders(folder)):
                self._plots = open_plan(plan).read("plots")

    def plot(
        self,
        name: str | Sequence[str],
        ax: Any = None,
        *,
        where: Mapping[str, Any] | None = None,
        **wishes: Any,
    ) -> Any:
        """Draws one of the report's plots, on `ax` or in a new figure, and gives the axes.

        A list of outputs or derived quantities draws them together.
        A plot with facets takes and gives an array of axes. `where` picks points by their values.
        Other keywords are keys of the config's `plots`.
        """
        from settled.results.plots.plots import show_plot  # Matplotlib takes a second to import
        from settled.results.plots.scene import declaration_of

        given = wishes_from({"plots": wishes, "params": where or {}})
        own = overlaid(self._plots, {key: given["plots"][key] for key in wishes})
        solved = self.manifest["config"].get("solve", {}).get("for")
        plots = resolved_plots(Plots.parse(own, "plot()"), declaration_of(self), solved)
        return show_plot(self, plots, name, ax, given["params"])

    def to_xarray(self, column: str = "mean") -> Any:
        """A Dataset with one column of the summary: a variable for each output, over the grid."""
        return as_dataset(self, column)

    def _repr_html_(self) -> str:
        table = answer_table(self.arrow, self.manifest, _MOST_SHOWN)
        rest = f"{table.left_out:,} more rows. " * bool(table.left_out)
        frame = pd.DataFrame(table.rows, columns=table.header)
        # A notebook would set what lies between two dollar signs as mathematics.
        html = frame.to_html(index=False, classes=["tex2jax_ignore", "mathjax_ignore"])
        return f"{html}<p><small>{rest}{escape(repr(self))}</small></p>"

    def __repr__(self) -> str:
        partial = f", partial: it lacks {self.gaps}" * bool(self.gaps)
        return f"Results({str(self.folder)!r}, digest={self.digest[:12]}{partial})"


def with_partial_results(error: SettledError, folders: Folders) -> SettledError:
    """For a run that has just failed."""
    if folders.has_partial_tables:
        error = SettledError(f"{error.message}\n{partial_notice(folders)}", error.remedy)
        error.results = Results(folders.partial.outdir.resolve())
    return error
