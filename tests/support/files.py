"""A test's models, configs and stored files."""

import shutil
from pathlib import Path

import yaml

from settled.hashing import hash_file
from settled.spec.config.overrides import merged
from support import TESTS


def model(name):
    return str(TESTS / "models" / name)


def copy_model(name, to="model"):
    return str(shutil.copytree(model(name), to))


def write_model(declaration, code, folder="model"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "model.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))
    Path(folder, "model.hpp").write_text(code)
    return folder


def contents(folder):
    """Each file's checksum and time of change, and each folder's name."""
    return {
        str(path.relative_to(folder)): path.is_file() and [hash_file(path), path.stat().st_mtime_ns]
        for path in Path(folder).rglob("*")
    }


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def write_config(config, path="config.yaml", **changes):
    """Without plots unless they are asked for: they take most of a small run's time."""
    content = merged(
        merged({"plots": {"enabled": False}, "execution": {"backend": "cpu"}}, config), changes
    )
    Path(path).write_text(yaml.safe_dump(content, sort_keys=False))
    return path


def sampling_jobs(outdir="results"):
    return sorted(Path(outdir, "store/live").glob("*.json"))


def stored_files(kind, outdir="results"):
    return sorted(Path(outdir).glob(f"store/models/*/{kind}/*.parquet"))
