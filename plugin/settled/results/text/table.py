"""The summary as text cells, for the terminal and for the report."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from settled.results.text.numbers import count, with_ends, with_interval
from settled.results.text.text_table import TextTable
from settled.store.folders import Folders

_ROW = "/row"  # no parameter can have this name
# A terminal would obey these, and an SVG file cannot hold them.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(value))


def _is_number(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def _rounded(value: float | None, divisor: float = 1, unit: str = "") -> str:
    """To two digits."""
    return f"{float(f'{value / divisor:.2g}'):,.15g}{unit}" if _is_number(value) else ""


def _output(row: dict[str, Any]) -> str:
    return cell(row.get("output")) + ("" if row.get("index") is None else f"[{row['index']}]")


def read_table(folder: Path, name: str, columns: list[str] | None = None) -> Any:
    """In Arrow, and so without the wait for pandas. Columns that it lacks are left out."""
    with pq.ParquetFile(Folders(folder).output(name)) as file:
        return file.read(columns, use_threads=False)


def asked_for(manifest: dict[str, Any], first: Sequence[str] = ()) -> list[str]:
    """The quantities that the config is about. With none named, it is about all."""
    stop = manifest["config"]["stop"]
    named = [*first, *stop.get("outputs", ()), *stop.get("hits", ())]
    variants = manifest["model"]["declaration"].get("variants", ())
    derived = manifest["model"]["declaration"].get("derived", ()) if named or variants else ()
    own = (name for name in derived if name.partition(".")[0] not in variants)
    return list(dict.fromkeys([*named, *own]))


def has_solutions(manifest: dict[str, Any]) -> bool:
    """Whether its study has given an answer of its own."""
    return "solution_warnings" in manifest


def answer_file(manifest: dict[str, Any]) -> str:
    return "solutions.parquet" if has_solutions(manifest) else "summary.csv"


def answer_table(read: Callable[[str], Any], manifest: dict[str, Any], most_rows: int) -> TextTable:
    """read() gives a table by its name."""
    if has_solutions(manifest):
        return solutions_table(read("solutions"), manifest, most_rows)
    return summary_table(read("summary"), manifest, most_rows, brief=True, only=asked_for(manifest))


def terminal_answer(folders: Folders, manifest: dict[str, Any], most: int) -> tuple[TextTable, str]:
    """With the place of the rows that are left out."""
    if has_solutions(manifest):
        table = solutions_table(read_table(folders.outdir, "solutions"), manifest, most)
    else:
        table = terminal_table(read_table(folders.outdir, "summary"), manifest, most)
    return table, f" in {folders.outdir / answer_file(manifest)}"


def terminal_table(summary: Any, manifest: dict[str, Any], most_rows: int) -> TextTable:
    """Where not all fit, those that were asked for."""
    crowded = summary["index"].null_count > most_rows
    only = asked_for(manifest) if crowded else ()
    table = summary_table(summary, manifest, most_rows, brief=True, only=only)
    return replace(table, left_out=summary.num_rows - len(table.rows))


def summary_table(
    summary: Any, manifest: dict[str, Any], most_rows: int, *, brief: bool, only: Sequence[str] = ()
) -> TextTable:
    """A `brief` one has only each warning's kind. Arrays show only where there is room."""
    summary = summary.append_column(_ROW, pa.array(range(summary.num_rows), pa.int64()))
    if only:
        summary = summary.filter(pc.is_in(summary["output"], pa.array(only)))
    total = summary.num_rows
    scalars = summary.filter(pc.is_null(summary["index"]))
    if total > most_rows and scalars.num_rows:
        summary = scalars
    confidence = manifest["config"]["stop"]["confidence"]
    declared = manifest["model"]["declaration"]
    columns: dict[str, Any] = {
        name: lambda row, name=name: cell(row[name]) for name in manifest["varying_columns"]
    }
    if declared.get("outputs"):
        columns["output"] = _output
        columns[f"mean ± {100 * confidence:g}% half-width"] = lambda row: with_interval(
            row["mean"], row["ci_low"], row["ci_high"]
        )
    columns["samples"] = lambda row: count(row["samples"])
    if declared.get("interpreted") and pc.max(summary["missing"]).as_py():
        columns["missing"] = lambda row: count(row["missing"])
    if declared.get("sampler") == "sobol" and declared.get("outputs"):
        columns["saving"] = lambda row: _rounded(row["effective_samples"], row["samples"], "x")
    if declared.get("form") == "chain":
        columns["autocorrelation"] = lambda row: _rounded(row["autocorrelation_time"])
        columns["R-hat"] = lambda row: f"{row['r_hat']:.3f}" if _is_number(row["r_hat"]) else ""
    if declared.get("event"):
        columns["events"] = lambda row: f"{row['events']:,}"
    columns["status"] = lambda row: row["status"]
    rows = summary.slice(0, most_rows).to_pylist()
    if any(row["warnings"] for row in rows):
        kinds: dict[int, list[str]] = {}
        for number, kind, _ in manifest["warnings"]:
            kinds.setdefault(number, []).append(kind)
        columns["warnings"] = lambda row: (
            ", ".join(dict.fromkeys(kinds.get(row[_ROW], ()))) if brief else row["warnings"]
        )
    cells = [[text(row) for text in columns.values()] for row in rows]
    return TextTable(list(columns), cells, total - len(rows))


def solutions_table(table: Any, manifest: dict[str, Any], most_rows: int) -> TextTable:
    confidence, names = manifest["config"]["stop"]["confidence"], table.column_names
    varying = [name for name in manifest["varying_columns"] if name in names]
    rows = table.slice(0, most_rows).to_pylist()
    details = [*names[names.index("warnings") + 1 :], "status"]
    header = [*varying, manifest.get("solution_heading", rows[0]["name"])]
    header += [f"{100 * confidence:g}% interval", *details]
    warned = any(row["warnings"] for row in rows)
    cells = [
        [
            *(cell(row[name]) for name in varying),
            *with_ends(row["value"], row["ci_low"], row["ci_high"]),
            *(cell(row[name]) for name in details),
            *[row["warnings"]] * warned,
        ]
        for row in rows
    ]
    return TextTable(header + ["warnings"] * warned, cells, table.num_rows - len(rows))


def placed_warnings(folder: Path, manifest: dict[str, Any]) -> dict[str, list[tuple[str, str]]]:
    """Each warning with its row's place, by kind."""
    varying = manifest["varying_columns"]
    groups: dict[str, list[tuple[str, str]]] = {}
    # A point that a study has passed by is meant to be rough, so only the solutions' own count.
    solves = has_solutions(manifest)
    if not (warnings := manifest["solution_warnings" if solves else "warnings"]):
        return groups
    columns = [*varying, "output", "index", "status"]  # the solutions may have only the last
    table = read_table(folder, "solutions" if solves else "summary", columns)
    rows = table.take([number for number, *_ in warnings]).to_pylist()
    for row, (_, kind, text) in zip(rows, warnings, strict=True):
        values = (f"{column}={cell(row[column])}" for column in varying if column in row)
        place = ", ".join(filter(None, [_output(row), *values]))
        groups.setdefault(kind, []).append((text, place))
    return groups
