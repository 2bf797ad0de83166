"""report.html: one file, with its plots inside it."""

from base64 import b64encode
from pathlib import Path

import jinja2
import yaml

from settled.notes import note
from settled.results.plots.gallery import Gallery
from settled.results.tables.result_tables import ResultTables
from settled.results.text.numbers import count, duration
from settled.results.text.table import (
    answer_file,
    answer_table,
    cell,
    placed_warnings,
    summary_table,
)
from settled.results.text.text_table import TextTable
from settled.spec.config.plots import Plots
from settled.stats.estimates.trust import DOUBTFUL
from settled.store.bookkeeping.seals import files_in
from settled.store.files import write_text, writing_to
from settled.store.folders import Folders

_TEMPLATE = Path(__file__).parent / "page.html"
_MOST_ROWS = 2000
_MOST_ANSWERS = 100
_LONGEST_CONFIG = 20_000


def _quantile_table(results: ResultTables) -> TextTable:
    varying, table = results.manifest["varying_columns"], results.quantiles
    rows = [
        [
            *(cell(row[name]) for name in (*varying, "name", "probability")),
            f"{row['value']:.5g}".replace("nan", "outside the bins"),
            f"{row['ci_low']:.5g} to {row['ci_high']:.5g}",
            row["warnings"],
        ]
        for row in table.head(_MOST_ROWS).to_dict("records")
    ]
    header = [*varying, "output", "probability", "quantile", "interval", "warnings"]
    return TextTable(header, rows, len(table) - len(rows))


def _failure_table(results: ResultTables) -> TextTable:
    table, varying = results.failures, results.manifest["varying_columns"]
    header = [*varying, "seed", *["variant"] * bool(table["variant"].notna().any())]
    header += ["count", "sample", "message"]
    rows = table.head(_MOST_ROWS).fillna({"variant": ""}).to_dict("records")
    cells = [[cell(row[name]) for name in header] for row in rows]
    return TextTable(header, cells, len(table) - len(rows))


def _work_table(results: ResultTables) -> TextTable:
    runs = results.runs.astype({"samples_drawn": float})
    totals = runs.groupby(["device", "compiler"])[["samples_drawn", "seconds"]].sum()
    rows = [
        [device, compiler, count(drawn), duration(seconds)]
        for (device, compiler), drawn, seconds in totals.itertuples()
    ]
    return TextTable(["device", "compiler", "samples drawn", "time"], rows, 0)


def _draw(results: ResultTables, wishes: Plots, folder: Path, crash: str) -> Gallery:
    with writing_to(folder):
        folder.mkdir(exist_ok=True)
        for stale in files_in(folder):
            stale.unlink()
    gallery = Gallery()
    if wishes.enabled and crash:
        gallery.add_failure("the plots", f"their process ended with {crash}")
    elif wishes.enabled:
        with gallery.attempt("the plots"):
            from settled.results.plots import plots  # Matplotlib takes a second to import

            plots.draw_plots(results, wishes, folder, gallery)
    for failure in gallery.failures:
        note("warning", f"{failure}. The tables and the rest of the report are whole.")
    return gallery


def write_report(outdir: Path, wishes: Plots, crash: str = "") -> bool:
    """Tells whether it has all its plots. After the `crash` of an earlier try, it draws none."""
    results = ResultTables(outdir)
    manifest = results.manifest
    gallery = _draw(results, wishes, Folders(outdir).output("plots"), crash)
    warnings = placed_warnings(outdir, manifest)
    if results.gaps:
        warnings = {"partial": [(f"these results lack {results.gaps}", "")]} | warnings
    if gallery.failures:
        warnings["plot not drawn"] = [(failure, "") for failure in gallery.failures]
    config = yaml.safe_dump(
        manifest["config"], sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    if len(config) >= _LONGEST_CONFIG:
        config = config[:_LONGEST_CONFIG] + "\n… (whole in manifest.json)"
    chunks = [chunk for source in (manifest, *manifest["merged"]) for chunk in source["chunks"]]
    page = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True).render(
        manifest=manifest,
        samples=count(sum(float(chunk[2]) for chunk in chunks)),
        chunks=len(chunks),
        plots=[(name, b64encode(png).decode(), wide) for name, png, wide in gallery.pictures],
        answer=answer_table(results.arrow, manifest, _MOST_ANSWERS),
        answer_file=answer_file(manifest),
        summary=summary_table(results.arrow("summary"), manifest, _MOST_ROWS, brief=False),
        quantiles=_quantile_table(results),
        failures=_failure_table(results),
        warnings=warnings,
        doubtful=DOUBTFUL in {*results.summary["status"], *results.solutions["status"]},
        work=_work_table(results),
        config=config,
    )
    write_text(Folders(outdir).output("html"), page)
    return not gallery.failures
