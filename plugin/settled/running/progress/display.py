"""Notes and progress while a sweep runs."""

import sys
import time
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar

from settled.errors import SettledError
from settled.machine import in_notebook
from settled.notes import Kind, format_note
from settled.running.progress.terminal import as_rich, console
from settled.store.folders import Folders

if TYPE_CHECKING:
    from settled.running.progress.watcher import Snapshot, Watcher

_MOST_RUNNING_ROWS = 12
_REFRESH_SECONDS = 0.25


class Display:
    """Shows notes, each one once, and no progress."""

    def __init__(self) -> None:
        self._heard: set[str] = set()
        self._watchers: dict[Path, Watcher] = {}
        self._started = time.monotonic()
        self._due = self._started + self._pause()

    def hear(self, kind: Kind, text: str) -> None:
        if text not in self._heard:
            self._heard.add(text)
            self._print(kind, format_note(kind, text))

    def tick(self, plan: Path) -> None:
        if time.monotonic() < self._due:
            return
        from settled.running.progress.watcher import Watcher

        with suppress(SettledError, OSError):  # the plan may not be written yet
            if plan not in self._watchers:
                self._watchers[plan] = Watcher(Folders.of_plan(plan), plan)
            self._due = time.monotonic() + self._pause()
            snapshot = self._watchers[plan].look()
            for text in snapshot.warnings:
                self.hear("warning", text)
            self._show(snapshot)

    def close(self) -> None:
        pass

    def _pause(self) -> float:
        return float("inf")

    def _print(self, kind: Kind, line: str) -> None:
        print(line, file=sys.stderr)

    def _show(self, snapshot: "Snapshot") -> None:
        pass


class Lines(Display):
    """For a log: plain lines, ever further apart."""

    def _pause(self) -> float:
        return min(60, max(3, (time.monotonic() - self._started) / 3))

    def _show(self, snapshot: "Snapshot") -> None:
        table = snapshot.table(_MOST_RUNNING_ROWS)
        print(format_note("info", snapshot.activity), file=sys.stderr)
        for chunk, *cells in table.rows:
            named = zip(table.header[1:], cells, strict=True)
            figures = ", ".join(f"{name} {text}" for name, text in named if text)
            print(f"  {chunk}: {figures}", file=sys.stderr)


class Terminal(Display):
    def __init__(self) -> None:
        super().__init__()
        self._live = Live(console=console(stderr=True), auto_refresh=False, transient=True)

    def close(self) -> None:
        self._live.stop()

    def _pause(self) -> float:
        return _REFRESH_SECONDS

    def _print(self, kind: Kind, line: str) -> None:
        style = {"info": "", "error": "red"}.get(kind, "yellow")
        self._live.console.print(line, style=style, soft_wrap=True)

    def _show(self, snapshot: "Snapshot") -> None:
        table = snapshot.table(_MOST_RUNNING_ROWS)
        shown = Group(snapshot.activity, ProgressBar(snapshot.total, snapshot.done, 40))
        if table.rows:
            shown.renderables.append(as_rich(table))
        self._live.start()
        self._live.update(shown, refresh=True)


class Notebook(Display):
    _output: Any = None

    def close(self) -> None:
        if self._output:
            self._output.update({"text/plain": ""}, raw=True)

    def _pause(self) -> float:
        return 2 * _REFRESH_SECONDS

    def _show(self, snapshot: "Snapshot") -> None:
        from IPython.display import display

        table = snapshot.table(_MOST_RUNNING_ROWS)
        rows = "".join(
            "<tr>" + "".join(f"<td>{escape(text)}</td>" for text in row) + "</tr>"
            for row in [table.header] * bool(table.rows) + table.rows
        )
        bar = f'<progress max="{snapshot.total}" value="{snapshot.done}"></progress>'
        html = f"{bar} {snapshot.activity}<table>{rows}</table>"
        shown = {"text/plain": snapshot.activity, "text/html": html}
        if self._output:
            self._output.update(shown, raw=True)
        else:
            self._output = display(shown, raw=True, display_id=True)


def choose_display(otherwise: type[Display]) -> Display:
    if in_notebook():
        return Notebook()
    return Terminal() if sys.stderr.isatty() else otherwise()
