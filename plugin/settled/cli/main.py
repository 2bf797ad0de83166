"""The commands and their options. Each imports its work only when it is called."""

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from settled.errors import SettledError
from settled.notes import format_note
from settled.versions import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

ConfigPath = Annotated[Path, Argument(help="The sweep's config.")]
Overrides = Annotated[
    list[str] | None,
    Option("--config", "-C", metavar="KEY=VALUE", help="Override a key of the config."),
]
DEFAULT_CONFIG = Path("config/config.yaml")


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, Option("--version", help="Print the version.")] = False) -> None:
    """Monte Carlo parameter sweeps on GPUs, from Snakemake."""
    if version:
        print(f"settled {VERSION}")
        raise typer.Exit


@app.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
def run(
    arguments: Annotated[list[str] | None, Argument(metavar="CONFIG [SNAKEMAKE FLAGS]")] = None,
) -> None:
    """Run a sweep, or go on with it. Flags after the config go to Snakemake."""
    from settled.cli.run import run_sweep

    flags = list(arguments or ())
    named = bool(flags) and not flags[0].startswith("-")
    if not named and any(flag.endswith((".yaml", ".yml")) and "=" not in flag for flag in flags):
        raise SettledError("the config comes first: settled run CONFIG [Snakemake flags].")
    config = Path(flags.pop(0)) if named else DEFAULT_CONFIG
    raise typer.Exit(run_sweep(config, flags))


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where to write the project.")],
    cpp: Annotated[bool, Option("--cpp", help="Write the model in C++, not Python.")] = False,
) -> None:
    """Write a new project: a Snakefile, a config, a model to edit, and profiles."""
    from settled.cli.init import write_project

    write_project(folder, cpp)


@app.command()
def models(
    name: Annotated[
        str | None, Argument(help="One built-in model, a Python file, or a C++ model's folder.")
    ] = None,
) -> None:
    """List the built-in models with their parameters."""
    from settled.cli.models import list_models

    list_models(name)


@app.command()
def check(config: ConfigPath = DEFAULT_CONFIG, overrides: Overrides = None) -> None:
    """Validate, compile, run a pilot under sanitizers, and estimate the sweep's cost."""
    from settled.cli.check import check_config

    check_config(config, overrides or [])


@app.command()
def status(
    path: Annotated[
        Path | None, Argument(help="A results folder, or a config that names one.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show the latest run's progress, its estimates so far, and the chunks that have failed."""
    from settled.cli.status import show_status

    show_status(path or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else Path("results")), as_json)


@app.command()
def replay(
    path: Annotated[Path, Argument(help="A config, a results folder or a manifest.")],
    sample: Annotated[
        str,
        Option(
            "--sample", "--index", metavar="N", help="The sample's number, or a search's candidate."
        ),
    ],
    point: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Picks the point; `label=...` works too."),
    ] = None,
    seed: Annotated[int | None, Option(help="The default is the sweep's first.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON, after the model's own output.")
    ] = False,
    overrides: Overrides = None,
) -> None:
    """Run one sample again: a Python model's in CPython, a C++ model's in a debug build."""
    from settled.cli.replay import replay_sample
    from settled.running.resolving import sweeps_at

    raise typer.Exit(replay_sample(sweeps_at(path, overrides), point or [], seed, sample, as_json))


@app.command()
def verify(
    path: Annotated[Path, Argument(help="A results folder, or its manifest.json alone.")],
    share: Annotated[
        float, Option(min=0, max=1, help="The share of the chunks to recompute.")
    ] = 1.0,
    backend: Literal["auto", "gpu", "cpu"] = "auto",
) -> None:
    """Recompute chunks without stored work, and compare. This runs the manifest's code."""
    from settled.cli.verify import verify_results

    raise typer.Exit(verify_results(path, share, backend))


@app.command()
def clean(
    config: ConfigPath = DEFAULT_CONFIG,
    overrides: Overrides = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only say what would go.")] = False,
) -> None:
    """Remove stored work that the config no longer names."""
    from settled.cli.clean import clean_store
    from settled.running.resolving import sweep_from_config

    clean_store(sweep_from_config(config, overrides), yes, dry_run)


@app.command()
def schema(which: Annotated[Literal["config", "model"], Argument()]) -> None:
    """Print the JSON Schema of a config, or of model.yaml, for an editor."""
    from settled.cli.schema import schema_text

    print(schema_text(which), end="")


def _each_with_its_flag(words: list[str]) -> Iterator[str]:
    """Snakemake's --config takes several values, so the other commands' does too."""
    values = None
    for word in words:
        if values is not None and re.match(r"\w+=", word):
            yield from ["--config"] * bool(values)
            values += 1
        else:
            values = 0 if word in ("--config", "-C") else None
        yield word


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII locale has no ±
    words = sys.argv[1:] if sys.argv[1:2] == ["run"] else list(_each_with_its_flag(sys.argv[1:]))
    try:
        app(words, prog_name="settled")
    except SettledError as error:
        print(format_note("error", str(error)), file=sys.stderr)
        sys.exit(1)
