"""A results folder's tables and plots."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from settled.aggregate.result_tables import ResultTables
from settled.bookkeeping.plan_file import current_plan, open_plan
from settled.config.schema import Plots
from settled.errors import SettledError
from settled.store.folders import Folders

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results(ResultTables):
    """A results folder as it was when this was made. Later runs do not change it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._plots = self.manifest["config"].get("plots", {})
        # A change to `plots` alone leaves the manifest as it was.
        with suppress(SettledError):
            if plan := current_plan(Folders(folder)):
                self._plots = open_plan(plan).read("plots")

    def plot(self, name: str, ax: "Axes | None" = None) -> Any:
        """Draws an output or a derived quantity as the report does, on `ax` or in a new figure.

        Gives the axes, or an array of them if the plot has facets.
        """
        from settled.report.plots import show_output  # Matplotlib takes a second to import

        return show_output(self, Plots.parse(self._plots, "plots"), name, ax)

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r}, digest={self.digest[:12]})"
