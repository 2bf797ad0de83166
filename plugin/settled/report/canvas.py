"""Where an output's plot goes: a figure of its own, or the caller's axes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from settled.errors import SettledError
from settled.report import style


class Canvas:
    """A figure of the plot's own: a new one, unless an empty one is given."""

    def __init__(self, figure: Figure | None = None) -> None:
        self.figure = figure or Figure()
        self.grid: list[Axes] = []

    def panels(self, number: int, title: str) -> list[Axes]:
        _, self.grid = style.panels(number, title, figure=self.figure)
        return self.grid

    def add_legend(self) -> None:
        style.add_legend(self.figure)


class GivenAxes(Canvas):
    """The rest of their figure is left as it is."""

    def __init__(self, axes: Axes) -> None:
        super().__init__(axes.figure.figure)
        self.grid = [axes]

    def panels(self, number: int, title: str) -> list[Axes]:
        if number > 1:
            raise SettledError(
                f"this plot has {number} facets, which one `ax` cannot hold. Leave `ax` out."
            )
        self.grid[0].set_title(title)
        return self.grid

    def add_legend(self) -> None:
        if entries := style.legend_entries(self.grid):
            self.grid[0].legend(entries.values(), entries, fontsize=9)
