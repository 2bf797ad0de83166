"""Turns a config, or what a results folder holds, into sweeps."""

from pathlib import Path

from settled.checks.earlier_numerics import refuse_passing_over_work
from settled.errors import SettledError
from settled.results.tables.manifest import read_manifest
from settled.spec.config.overrides import read_config
from settled.store.bookkeeping.plan_file import current_plan, open_plan
from settled.store.bookkeeping.seals import tables_are_stale
from settled.store.folders import Folders
from settled.studies.resolved import Sweep, resolve
from settled.studies.stored import as_visited


def sweep_from_config(path: Path, overrides: list[str] | None = None) -> Sweep:
    sweep = resolve(read_config([path], overrides or ()), path)
    refuse_passing_over_work(sweep)
    return sweep


def is_stored(path: Path) -> bool:
    return path.is_dir() or path.name.endswith("manifest.json")


def sweeps_at(path: Path, overrides: list[str] | None = None) -> list[Sweep]:
    """A config's sweep, all those that went into a result, or the one that a folder has begun."""
    if not is_stored(path):
        return [as_visited(sweep_from_config(path, overrides))]
    if overrides:
        raise SettledError(f"--config: {path} has its own config. Pick a point with --point.")
    folders = Folders(path)
    begun = not folders.output("manifest").exists() or tables_are_stale(folders)
    if begun and (plan := current_plan(folders)):
        return [as_visited(Sweep.from_json(open_plan(plan).read("sweep"), outdir=str(path)))]
    manifest = read_manifest(path)
    manifest.refuse_unknown_numerics(path)
    return [Sweep.from_json(source.sweep) for source in manifest.sources]
