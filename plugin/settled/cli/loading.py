"""Turns a command's path into a sweep."""

from pathlib import Path

from settled.aggregate.manifest import read_manifest
from settled.bookkeeping.plan_file import current_plan, open_plan
from settled.config.overrides import read_config
from settled.plan.sweep import Sweep, resolve
from settled.store.folders import Folders


def sweep_from_config(path: Path, overrides: list[str] | None = None) -> Sweep:
    return resolve(read_config([path], overrides or ()), path)


def sweeps_at(path: Path) -> list[Sweep]:
    """A config's sweep, all those that went into a result, or the one that a folder has begun."""
    if not path.is_dir() and not path.name.endswith("manifest.json"):
        return [sweep_from_config(path)]
    if not Folders(path).output("manifest").exists() and (plan := current_plan(Folders(path))):
        return [Sweep.from_json(open_plan(plan).read("sweep"))]
    manifest = read_manifest(path)
    manifest.refuse_unknown_numerics(path)
    return [Sweep.from_json(source.sweep) for source in manifest.sources]
