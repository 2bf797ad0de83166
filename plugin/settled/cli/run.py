"""settled run"""

import os
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

from settled.errors import Remedy, SettledError
from settled.imports import collect_seldom, keep_out_pandas
from settled.notes import Kind, format_note, listening
from settled.running.progress.display import Lines, choose_display
from settled.running.progress.terminal import print_table
from settled.running.remedies import with_remedies
from settled.running.snakemake.snakemake_process import Ending, run_snakemake
from settled.store.bookkeeping.seals import tables_are_stale
from settled.store.folders import Folders

_MOST_RESULT_ROWS = 60
_MOST_ERRORS = 10
_BAD_USAGE, _INTERRUPTED = 2, 130


def _print_results(outdir: Path) -> None:
    from settled.results.tables.manifest import read_manifest
    from settled.results.text.table import terminal_answer

    folders = Folders(Path(os.path.relpath(outdir)))
    manifest = read_manifest(folders.outdir)
    print_table(*terminal_answer(folders, manifest.content, _MOST_RESULT_ROWS))
    verdict = (
        f"partial: this lacks {manifest.gaps}" if manifest.gaps else f"digest {manifest.digest}"
    )
    print(f"\n{verdict}\nreport {folders.output('html')}")


def run_sweep(config: Path, flags: list[str]) -> int:
    errors: set[str] = set()

    def hear(kind: Kind, text: str) -> None:
        if kind == "error":
            errors.add(text)
        if kind != "error" or len(errors) <= _MOST_ERRORS:
            display.hear(kind, text)

    def tick(plan: Path) -> None:
        for module in ("settled.results.tables.manifest", "settled.results.text.table"):
            import_module(module)  # now, so that the results do not have to wait for them
        display.tick(plan)

    def attempt(remedy: Remedy) -> Ending:
        errors.clear()
        return run_snakemake(config, flags, remedy, hear, tick)

    keep_out_pandas()
    collect_seldom()
    with closing(choose_display(Lines)) as display, listening(hear):
        ending = with_remedies(attempt)
    if ending.interrupted:
        print(
            format_note("info", "interrupted. The same command goes on from here."), file=sys.stderr
        )
        return _INTERRUPTED
    if ending.code and errors:
        if len(errors) > _MOST_ERRORS:
            print(f"… and {len(errors) - _MOST_ERRORS} more errors.", file=sys.stderr)
        if ending.folders and ending.folders.has_partial_tables:
            _print_results(ending.folders.partial.outdir)
        return 1
    if ending.code or not ending.folders:  # Snakemake's own failure, or a flag such as --dry-run
        lines = ending.output[-60:] if ending.code else ending.output
        if lines and "error: " in lines[-1] and ending.code == _BAD_USAGE:
            problem = lines[-1].split("error: ", 1)[1].strip()
            raise SettledError(
                f"Snakemake says: {problem}. To change a key of the config, write --config "
                "KEY=VALUE."
            )
        (sys.stderr if ending.code else sys.stdout).writelines(lines)
        return int(bool(ending.code))
    if ending.folders.output("manifest").exists() and not tables_are_stale(ending.folders):
        _print_results(ending.folders.outdir)
    return 0
