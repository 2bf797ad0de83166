"""Where a plot goes: a figure of its own, or the caller's axes."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from settled.errors import SettledError
from settled.results.plots import style
from settled.results.plots.style import Pen, T

_INCHES_A_CHARACTER, _INCHES_A_ROW = 0.07, 0.2  # of a legend


class Canvas:
    """A figure of the plot's own: a new one, unless an empty one is given."""

    def __init__(self, figure: Figure | None = None) -> None:
        self.figure = figure or Figure()
        self.grid: list[Axes] = []

    def panels(self, number: int, title: str, *, share: bool = True) -> list[Axes]:
        self.grid = style.panels(self.figure, number, title, share)
        return self.grid

    def pens(self, curves: list[str]) -> list[Pen]:
        return style.pens(curves)

    def with_pens(self, curves: list[tuple[str, T]]) -> list[tuple[T, Pen]]:
        """Each of these named curves, with a pen that has its name."""
        pens = self.pens([name for name, _ in curves])
        return [(curve, pen) for (_, curve), pen in zip(curves, pens, strict=True)]

    def add_legend(self) -> None:
        if entries := style.legend_entries(self.grid):
            self._place_legend(entries)

    def _place_legend(self, entries: dict[str, Any]) -> None:
        """Beside the plot; or if that would squeeze it, below it in a taller figure."""
        width, height = self.figure.get_size_inches()
        needed = _INCHES_A_CHARACTER * (max(map(len, entries)) + 8)
        columns = 1
        place: Any = "outside right center"
        if needed > 0.35 * width:
            columns, place = max(int(width / needed), 1), "outside lower center"
            self.figure.set_figheight(height + _INCHES_A_ROW * -(-len(entries) // columns))
        self.figure.legend(entries.values(), entries, loc=place, ncols=columns, fontsize=9)


class GivenAxes(Canvas):
    """The rest of their figure is left as it is."""

    def __init__(self, given: list[Axes]) -> None:
        if not (given and all(isinstance(each, Axes) for each in given)):
            raise SettledError("ax: give Matplotlib's axes, or an array of them.")
        super().__init__(given[0].figure.figure)
        self.grid = given

    def panels(self, number: int, title: str, *, share: bool = True) -> list[Axes]:
        if number > len(self.grid):
            given = "one `ax`" if len(self.grid) == 1 else "these axes"
            raise SettledError(
                f"this plot has {number} facets, which {given} cannot hold. "
                f"Give {number} axes, pick points with `where`, or leave `ax` out."
            )
        self.grid = self.grid[:number]
        if number == 1:
            self.grid[0].set_title(title)
        return self.grid

    def _place_legend(self, entries: dict[str, Any]) -> None:
        self.grid[-1].legend(entries.values(), entries, fontsize=9)


class Layer(Canvas):
    """For one of several quantities that share another canvas's axes, and its legend."""

    def __init__(self, under: Canvas, names: list[str], number: int) -> None:
        super().__init__(under.figure)
        self._under, self._names, self._number = under, names, number

    def panels(self, number: int, title: str, *, share: bool = True) -> list[Axes]:
        if not self._number:
            self._under.panels(number, title, share=share)
        self.grid = self._under.grid
        return self.grid

    def pens(self, curves: list[str]) -> list[Pen]:
        names = [", ".join(filter(None, [own, each])) for each in curves for own in self._names]
        return style.pens(names)[self._number :: len(self._names)]

    def add_legend(self) -> None:
        pass
