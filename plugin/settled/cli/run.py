"""settled run"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar

from settled.aggregate.manifest import read_manifest
from settled.cli.progress import Snapshot, Watcher
from settled.cli.terminal import as_rich, console, print_table
from settled.errors import SettledError
from settled.glue.launch import launch
from settled.notes import Kind, format_note
from settled.report.table import summary_table
from settled.store.folders import Folders
from settled.store.requests import tables_are_stale

_MOST_RESULT_ROWS = 60
_MOST_RUNNING_ROWS = 12
_MOST_ERRORS = 10
_BAD_USAGE, _INTERRUPTED = 2, 130


class Display:
    """A live table on a terminal; elsewhere plain lines, ever further apart."""

    def __init__(self) -> None:
        self._console = console(stderr=True)
        self.live = Live(console=self._console, auto_refresh=False, transient=True)
        self.errors: list[str] = []
        self._heard: set[str] = set()
        self._watcher: Watcher | None = None
        self._started = time.monotonic()
        self._due = self._started + (0 if self._console.is_terminal else 3)

    def hear(self, kind: Kind, text: str) -> None:
        if text in self._heard:
            return
        self._heard.add(text)
        if kind == "error":
            self.errors.append(text)
        if kind != "error" or len(self.errors) <= _MOST_ERRORS:
            style = {"info": "", "error": "red"}.get(kind, "yellow")
            self._console.print(format_note(kind, text), style=style, soft_wrap=True)

    def tick(self, outdir: Path) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (
            0.25 if self._console.is_terminal else min(60, max(3, (now - self._started) / 3))
        )
        with suppress(SettledError, OSError):
            self._watcher = self._watcher or Watcher(Folders(outdir))
            self._show(self._watcher.look())

    def _show(self, snapshot: Snapshot) -> None:
        table = snapshot.table(_MOST_RUNNING_ROWS)
        headline = (
            snapshot.headline
            if snapshot.done < snapshot.total
            else f"{snapshot.total:,} chunks done; writing the tables and the report"
        )
        if self._console.is_terminal:
            bar = ProgressBar(snapshot.total, snapshot.done, width=40)
            self.live.update(
                Group(headline, bar, *([as_rich(table)] if table.rows else [])), refresh=True
            )
            return
        print(format_note("info", headline), file=sys.stderr)
        for chunk, *cells in table.rows:
            details = ", ".join(
                f"{name} {text}" for name, text in zip(table.header[1:], cells, strict=True) if text
            )
            print(f"  {chunk}: {details}", file=sys.stderr)


def run_sweep(config: Path, flags: list[str]) -> int:
    display = Display()
    if sys.stderr.isatty():
        display.live.start()
    try:
        ending = launch(config, flags, display.hear, display.tick)
    finally:
        if display.live.is_started:
            display.live.stop()
    if ending.interrupted:
        print(
            format_note("info", "interrupted. The same command goes on from here."), file=sys.stderr
        )
        return _INTERRUPTED
    if ending.code and display.errors:
        if len(display.errors) > _MOST_ERRORS:
            print(f"… and {len(display.errors) - _MOST_ERRORS} more errors.", file=sys.stderr)
        return 1
    if ending.code or ending.outdir is None:  # Snakemake's own failure, or a flag such as --dry-run
        lines = ending.output[-60:] if ending.code else ending.output
        if lines and "error: " in lines[-1] and ending.code == _BAD_USAGE:
            problem = lines[-1].split("error: ", 1)[1].strip()
            raise SettledError(
                f"Snakemake says: {problem}. To change a key of the config, write --config "
                "KEY=VALUE."
            )
        (sys.stderr if ending.code else sys.stdout).writelines(lines)
        return int(bool(ending.code))
    if Folders(ending.outdir).manifest.exists() and not tables_are_stale(Folders(ending.outdir)):
        manifest = read_manifest(ending.outdir)
        place = Path(os.path.relpath(ending.outdir))
        print_table(
            summary_table(place, manifest.content, _MOST_RESULT_ROWS, brief=True),
            f" in {place / 'summary.csv'}",
        )
        print(f"\ndigest {manifest.digest}\nreport {place / 'report.html'}")
    return 0
