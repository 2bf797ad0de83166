"""Turns a command's path into a sweep."""

from pathlib import Path

from settled.aggregate.manifest import read_manifest
from settled.config.overrides import read_config
from settled.plan.sweep import Sweep, resolve


def sweep_from_config(path: Path, overrides: list[str] | None = None) -> Sweep:
    return resolve(read_config([path], overrides or ()), path)


def sweeps_at(path: Path) -> list[Sweep]:
    """A config's sweep, or all those that went into a result."""
    if not path.is_dir() and not path.name.endswith("manifest.json"):
        return [sweep_from_config(path)]
    manifest = read_manifest(path)
    manifest.refuse_unknown_numerics(path)
    return [Sweep.from_json(source.sweep) for source in manifest.sources]
